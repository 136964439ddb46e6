//! Runs real Bevy apps on the real shaders. Pictures are left in the build's `tmp` folder.

#![allow(clippy::duplicate_mod)]

mod changes;
mod colliders;
mod drawing;
mod examples;
mod game;
mod leaks;
mod reference;
