//! Invents motion to train on, from the character's clips: faster and slower, larger and smaller, turning, and stopping.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use super::garment::Garment;
use super::settings::Settings;
use super::tensors::{Frame, RATE};
use crate::animation::travel;
use crate::cook::{History, InputMorph, describe_shape};
use crate::scene::Scene;

/// The ticks that are back-propagated at once, and that are played from one start.
pub(super) const WINDOW: usize = 16;
pub(super) const EPISODE: usize = 8 * WINDOW;
/// The share of training over which poses grow to their full size. Limbs then meet the cloth from inside and carry it
/// along, whereas one that starts through the cloth stays through it.
const GROWTH: f32 = 0.5;
/// In an episode, each joint turns farther or less far by up to this share, which stands in for clips that are not seen.
const JOINT_SPREAD: f32 = 0.4;

pub(super) struct Episode {
    pub frames: Vec<Frame>,
}

/// How a clip is played.
#[derive(Clone, Copy)]
struct Manner {
    speed: f32,
    /// The share of the way from the rest pose to the clip's.
    size: f32,
    /// The share of the clip's travel.
    travel: f32,
    /// rad/s.
    spin: f32,
}

impl Manner {
    fn random(random: &mut fastrand::Rng, max_spin: f32) -> Self {
        let mut unless = |chance: f32, usual: f32, low: f32, high: f32| {
            if random.f32() < chance { usual } else { low + (high - low) * random.f32() }
        };
        let speed = unless(0.3, 0.0, 0.5, 1.2);
        Self {
            speed,
            size: unless(0.35, if speed == 0.0 { 0.0 } else { 1.0 }, 0.0, 1.1),
            travel: unless(0.7, 1.0, 0.0, 1.2),
            spin: unless(if speed == 0.0 { 0.5 } else { 0.7 }, 0.0, -TAU * max_spin, TAU * max_spin),
        }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            speed: mix(self.speed, other.speed),
            size: mix(self.size, other.size),
            travel: mix(self.travel, other.travel),
            spin: mix(self.spin, other.spin),
        }
    }
}

impl Episode {
    pub fn from_poses(poses: impl Iterator<Item = (Vec<Affine3A>, Vec<f32>)>, garment: &Garment) -> Self {
        let (mut history, down) = (History::default(), garment.material.gravity.normalize_or(Vec3::NEG_Y));
        let frame = |(skeleton, weights): (Vec<Affine3A>, Vec<f32>)| {
            let inputs: Vec<Affine3A> = garment.joints.iter().map(|input| skeleton[input.joint]).collect();
            let mut frame = Frame { skeleton, weights, pose: Vec::new(), motion: Vec::new() };
            History::describe_pose(&garment.joints, &inputs, down, &mut frame.pose);
            describe_shape(&garment.inputs, &frame.weights, &mut frame.pose);
            history.tick(&garment.joints, &inputs, RATE, &mut frame.motion);
            frame
        };
        Self { frames: poses.map(frame).collect() }
    }

    /// `through` is the share of the training that is done.
    pub fn invent(scene: &Scene, settings: &Settings, garment: &Garment, seed: u64, through: f32) -> Self {
        let (mut random, character) = (fastrand::Rng::with_seed(seed), &scene.characters[settings.character]);
        let (rig, clip) = (&character.rig, settings.clips[random.usize(..settings.clips.len())]);
        let (duration, stride) = (rig.clips[clip].duration().max(1e-3), travel(rig, clip, &character.file.mesh));
        let (mut rounds, mut heading, mut place) = (random.f32(), 0.0, Vec3::ZERO);
        let mut manners = [Manner::random(&mut random, settings.max_spin); 2];
        // In ticks: since the manner began to change, how long that takes, and when it changes again.
        let (mut since, mut easing, mut lasting) = (0.0, 1.0, 20.0 + 40.0 * random.f32());
        // A network is least sure at the ends of what it has seen, so those come more often.
        let shape: Vec<f32> = settings.morphs.iter().map(|_| (1.2 * random.f32() - 0.1).clamp(0.0, 1.0)).collect();
        let grown = (0.05 + through / GROWTH).min(1.0);
        let gains: Vec<f32> = rig.nodes.iter().map(|_| 1.0 + JOINT_SPREAD * (2.0 * random.f32() - 1.0)).collect();
        let pose = || {
            if since > lasting {
                manners = [manners[1], Manner::random(&mut random, settings.max_spin)];
                (since, easing, lasting) = (0.0, 3.0 + 15.0 * random.f32(), 25.0 + 50.0 * random.f32());
            }
            since += 1.0;
            let mut manner = manners[0].towards(manners[1], f32::min(since / easing, 1.0));
            manner.size *= grown;
            let advance = manner.speed / (RATE * duration);
            (rounds, heading) = ((rounds + advance).fract(), heading + manner.spin / RATE);
            let turn = Quat::from_rotation_y(heading);
            place += turn * stride * (advance * manner.size * manner.travel);
            let frame = Affine3A::from_rotation_translation(turn, place - turn * stride * (rounds * manner.size));
            let mut weights = rig.morph_weights(Some(clip), rounds * duration);
            weights.iter_mut().for_each(|weight| *weight *= manner.size);
            character.morphing.apply(&mut weights, 0.0);
            for ((InputMorph { range: [low, high], .. }, targets), share) in settings.morphs.iter().zip(&shape) {
                targets.iter().for_each(|&target| weights[target] = low + (high - low) * share);
            }
            let joints = rig.partial_pose(Some(clip), rounds * duration, manner.size, &gains);
            (joints.into_iter().map(|joint| frame * Affine3A::from_mat4(joint)).collect(), weights)
        };
        Self::from_poses(std::iter::repeat_with(pose).take(EPISODE), garment)
    }
}
