//! What the mouse, fingers and keys do to the viewer.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::Vec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key, ModifiersState, NamedKey};

use super::editor::Editor;
use super::origin::Origin;
use super::tools::{Hit, Painting, Thing};
use super::{HAS_DISK, orbit};

pub enum Drag {
    Orbit,
    Pan,
    Paint(Box<Painting>),
    /// With its depth from the camera, m.
    Hold(Hit, f32),
}

#[derive(Default)]
pub struct Input {
    /// Pixels.
    pub pointer: Vec2,
    pub drag: Option<Drag>,
    modifiers: ModifiersState,
    /// Those that came down on the scene, by their numbers.
    fingers: BTreeMap<u64, Vec2>,
}

impl Input {
    /// The middle of the first two fingers, and the pixels between them.
    fn pinch(&self) -> Option<(Vec2, f32)> {
        let mut places = self.fingers.values();
        let (first, second) = (places.next()?, places.next()?);
        Some((first.midpoint(*second), first.distance(*second).max(1.0)))
    }
}

impl Editor {
    pub fn is_covered(&self, pixel: Vec2) -> bool {
        self.question.is_some() || !self.uncovered.contains(egui::pos2(pixel.x, pixel.y))
    }

    fn pick(&self) -> Option<Hit> {
        let camera = self.camera();
        self.document.pick(camera.eye, camera.ray(self.input.pointer, self.size))
    }

    /// `taken` says that the panel used the event. A button's release ends a drag wherever it happens.
    pub fn handle(&mut self, event: &WindowEvent, taken: bool) {
        let on_panel = taken || self.is_covered(self.input.pointer);
        let outcome = match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.move_pointer(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } | WindowEvent::Focused(false) => {
                self.end_drag()
            }
            WindowEvent::Touch(touch) => self.touch(touch, taken),
            WindowEvent::MouseInput { button, .. } if !on_panel => {
                self.end_drag().and_then(|()| self.start_drag(*button))
            }
            _ => return self.handle_other(event, taken, on_panel),
        };
        self.report(outcome);
    }

    fn handle_other(&mut self, event: &WindowEvent, taken: bool, on_panel: bool) {
        match event {
            WindowEvent::DroppedFile(path) => self.open(Origin::at(path)),
            WindowEvent::ModifiersChanged(modifiers) => self.input.modifiers = modifiers.state(),
            WindowEvent::MouseWheel { delta, .. } if !on_panel => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                orbit::zoom(&mut self.document.view.camera, notches);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                let is_command = self.input.modifiers.control_key() || self.input.modifiers.super_key();
                match event.logical_key.as_ref() {
                    Key::Character("s") if HAS_DISK && is_command => self.save(),
                    _ if taken => {}
                    Key::Character("z") if is_command => self.go_through_history(-1),
                    Key::Character("Z" | "y") if is_command => self.go_through_history(1),
                    Key::Named(NamedKey::Space) => self.timeline.paused ^= true,
                    Key::Character(".") => self.timeline.step(1),
                    Key::Character(",") => self.timeline.step(-1),
                    Key::Character("r") => self.restart(),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn start_drag(&mut self, button: MouseButton) -> Result<()> {
        let hit = self.pick().filter(|_| button == MouseButton::Left);
        self.input.drag = Some(match hit {
            _ if button != MouseButton::Left || self.input.modifiers.shift_key() => Drag::Pan,
            Some(Hit { thing: Thing::Vertex(cloth, _), .. }) if self.brush.is_on => {
                Drag::Paint(self.start_stroke(cloth).into())
            }
            // Frames that are already simulated cannot be pulled at.
            Some(hit) if !self.brush.is_on && (self.is_live() || matches!(hit.thing, Thing::Collider(..))) => {
                Drag::Hold(hit, orbit::depth_of(&self.camera(), hit.point))
            }
            _ => Drag::Orbit,
        });
        let is_on_collider = matches!(self.input.drag, Some(Drag::Hold(Hit { thing: Thing::Collider(..), .. }, _)));
        if is_on_collider { Ok(()) } else { self.move_pointer(self.input.pointer) }
    }

    fn end_drag(&mut self) -> Result<()> {
        if let Some(Drag::Hold(hit, _)) = self.input.drag.take() { self.hold(hit, None) } else { Ok(()) }
    }

    fn move_pointer(&mut self, to: Vec2) -> Result<()> {
        let moved = to - std::mem::replace(&mut self.input.pointer, to);
        let (mut drag, mut outcome) = (self.input.drag.take(), Ok(()));
        match &mut drag {
            Some(Drag::Orbit | Drag::Pan) if moved == Vec2::ZERO => {}
            Some(Drag::Orbit) => orbit::orbit(&mut self.document.view.camera, moved),
            Some(Drag::Pan) => self.pan(moved),
            Some(Drag::Hold(hit, depth)) => {
                outcome = self.hold(*hit, Some(orbit::point_at(&self.camera(), to, self.size, *depth)))
            }
            Some(Drag::Paint(painting)) => outcome = self.pick().map_or(Ok(()), |hit| self.paint(painting, hit)),
            None => {}
        }
        self.input.drag = drag;
        outcome
    }

    fn pan(&mut self, pixels: Vec2) {
        let (shift, camera) = (orbit::pan(&self.camera(), pixels, self.size), &mut self.document.view.camera);
        (camera.eye, camera.target) = (camera.eye + shift, camera.target + shift);
    }

    /// One finger is the left button, and two pan and zoom.
    fn touch(&mut self, touch: &Touch, taken: bool) -> Result<()> {
        let at = Vec2::new(touch.location.x as f32, touch.location.y as f32);
        match touch.phase {
            TouchPhase::Started if taken || self.is_covered(at) => Ok(()),
            TouchPhase::Started => {
                self.input.fingers.insert(touch.id, at);
                self.input.pointer = at;
                self.end_drag()?;
                if self.input.fingers.len() == 1 { self.start_drag(MouseButton::Left) } else { Ok(()) }
            }
            _ if !self.input.fingers.contains_key(&touch.id) => Ok(()),
            TouchPhase::Moved => {
                let before = self.input.pinch();
                self.input.fingers.insert(touch.id, at);
                let Some((before, now)) = before.zip(self.input.pinch()) else { return self.move_pointer(at) };
                self.pan(now.0 - before.0);
                orbit::dolly(&mut self.document.view.camera, before.1 / now.1);
                Ok(())
            }
            TouchPhase::Ended | TouchPhase::Cancelled => {
                self.input.fingers.remove(&touch.id);
                self.end_drag()
            }
        }
    }
}
