//! Closes a run of frames into a loop.

use glam::{Mat4, Vec3};

use crate::animation::Ease;
use crate::mesh::Vertex;
use crate::scene::Scene;

/// Seconds. The end of a loop fades into what led up to its start in this time, or in half the loop.
const FADE: f64 = 0.5;
/// Of a body's size. A pose that is this near to another is the same.
const SAME_POSE: f32 = 0.01;

/// Makes poses whose last is their first, and which move through it as through any other. An object whose transform ends
/// elsewhere than it starts, as a walker's does, is kept in place.
#[derive(Debug)]
pub struct Loop<'a> {
    scene: &'a Scene,
    objects: Vec<usize>,
    /// In frames.
    first: u32,
    length: u32,
    fade: u32,
    /// The poses of the frames that led up to the first, and of that.
    run_up: Vec<Vec<Vec<Vertex>>>,
}

fn mix(own: &mut Vertex, other: &Vertex, share: f32) {
    let [from, to] = [own.tangent, other.tangent].map(|tangent| Vec3::from_slice(&tangent));
    // This form ends exactly at the other.
    own.position = own.position * (1.0 - share) + other.position * share;
    own.normal = own.normal.lerp(other.normal, share).normalize_or(other.normal);
    own.tangent = from.lerp(to, share).normalize_or(to).extend(own.tangent[3]).into();
}

impl<'a> Loop<'a> {
    /// A loop of some of the [`objects`](Scene::objects), `frames` long, from the frame `start`. It needs some frames
    /// before it, so one that starts too early is taken one length later.
    pub fn new(scene: &'a Scene, objects: &[usize], start: u32, frames: u32) -> Self {
        let fade = ((FADE * scene.fps()).ceil() as u32).min(frames.div_ceil(2));
        let first = if start < fade { start.saturating_add(frames) } else { start };
        Self { scene, objects: objects.to_vec(), first, length: frames, fade, run_up: Vec::new() }
    }

    /// The frame of the scene that the loop ends in.
    pub fn last_frame(&self) -> u32 {
        self.first.saturating_add(self.length)
    }

    fn time_of(&self, frame: u32) -> f64 {
        f64::from(frame) / self.scene.fps()
    }

    /// One for each character that ends in another pose than it starts in, so that its cloth will not match it there.
    pub fn warnings(&self) -> Vec<String> {
        let [first, last] = [self.first, self.last_frame()].map(|frame| self.time_of(frame));
        let characters = self.scene.characters.iter();
        let unlike =
            characters.filter(|own| own.playing.difference(&own.posture(first), &own.posture(last)) > SAME_POSE);
        let warning = |(name, seconds): (&str, f64)| {
            format!(
                "{name} ends the loop in another pose than it starts in, so cloth will not fit it there; give `--frames` \
                 whole rounds of its clip, each {:.1} frames",
                seconds * self.scene.fps()
            )
        };
        unlike.map(|own| (&*own.name, own.playing.length())).map(warning).collect()
    }

    fn keep_in_place(&self, object: usize, frame: u32, vertices: &mut [Vertex]) {
        let place = |frame: u32| self.scene.transform(object, self.time_of(frame)).matrix();
        if place(self.first).abs_diff_eq(place(self.last_frame()), 1e-4) {
            return;
        }
        let back: Mat4 = self.scene.transform(object, 0.0).matrix() * place(frame).inverse();
        for vertex in vertices {
            let tangent = back.transform_vector3(Vec3::from_slice(&vertex.tangent)).normalize_or(Vec3::X);
            let tangent = tangent.extend(vertex.tangent[3]).into();
            *vertex = Vertex { tangent, ..Vertex::placed(back, vertex.position, vertex.normal) };
        }
    }

    /// Takes the objects' vertices in each frame of the scene, in order. Returns them as the loop has them, once it has
    /// begun.
    pub fn pose(&mut self, frame: u32, mut objects: Vec<Vec<Vertex>>) -> Option<Vec<Vec<Vertex>>> {
        for (&object, vertices) in self.objects.iter().zip(&mut objects) {
            self.keep_in_place(object, frame, vertices);
        }
        if (self.first - self.fade..=self.first).contains(&frame) {
            self.run_up.push(objects.clone());
        }
        let into_fade = frame.checked_sub(self.last_frame() - self.fade).filter(|&frames| frames > 0);
        if let Some((frames, earlier)) = into_fade.and_then(|own| Some((own, self.run_up.get(own as usize)?))) {
            let share = Ease::Smooth.apply(f64::from(frames) / f64::from(self.fade)) as f32;
            objects.iter_mut().flatten().zip(earlier.iter().flatten()).for_each(|(own, other)| mix(own, other, share));
        }
        (self.first..=self.last_frame()).contains(&frame).then_some(objects)
    }
}
