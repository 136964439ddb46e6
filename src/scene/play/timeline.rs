//! Where a scene's objects are at a time, and with what parameters.

use glam::Mat4;

use super::playback::Playback;
use crate::animation::Track;
use crate::desc::{ClothParams, Collider, Model, SelfCollision, Shape, Space};
use crate::formats::find_name;
use crate::scene::Scene;
use crate::scene::file::{Owner, SceneCollider};
use crate::scene::objects::joint_named;
use crate::transform::Transform;

/// Seconds. A key that is this near to a step's start or end gets no step of its own.
const SHORTEST_STEP: f64 = 2e-4;
/// Of the particles' spacing. At the default thickness, each particle of a finer mesh would have hundreds of contacts.
const WIDEST_USUAL_GAP: f32 = 0.7;

impl Scene {
    /// The transform of one of the [`objects`](Self::objects) at a time.
    pub(crate) fn transform(&self, object: usize, time: f64) -> Transform {
        match object.checked_sub(self.cloths.len() + self.characters.len()) {
            Some(mesh_collider) => self.settings.colliders[self.mesh_colliders[mesh_collider].collider].track.at(time),
            None => self.track(object).at(time),
        }
    }

    /// Of a cloth, a solid, a rope or a character's bones.
    pub(crate) fn params(&self, object: usize, time: f64) -> ClothParams {
        let keyed = &self.settings.keyed_params[object];
        let mut params = keyed.at(&self.settings.params[object], time.max(0.0));
        if time < 0.0 {
            self.calm_for_preroll(object, &mut params);
        } else {
            params.initial_velocity += self.starting_pace(object, &params);
        }
        let Some(cloth) = self.cloths.get(object) else { return params };
        // A change of model between keys would jolt it.
        let is_woven = |own: &ClothParams| cloth.shape.model(own) == Model::Woven;
        if params.model == Model::Auto && !params.needs_links() && keyed.values().any(is_woven) {
            params.model = Model::Woven;
        }
        let is_pinned_whole = cloth.shape.anchors.pinned_particles.len() == cloth.shape.particle_count();
        if is_pinned_whole && params.self_collision == SelfCollision::Surfaces {
            params.self_collision = SelfCollision::Off;
        }
        let scale = self.track(object).at(0.0).scale.abs();
        let gap = (params.thickness * scale.max(1.0)).min(WIDEST_USUAL_GAP * cloth.shape.geometry.spacing * scale);
        let is_even = params.regions.iter().all(|region| region.thickness.is_none()) && !cloth.shape.geometry.is_rope();
        let is_usual =
            is_even && params.thickness == ClothParams::default().thickness && params.cloth_distance.is_none();
        if is_usual && params.self_collision != SelfCollision::Particles && gap != params.thickness {
            params.cloth_distance = Some(gap.clamp(1e-5, 100.0));
        }
        params
    }

    /// Where the step that starts at a time ends: on the scene's own clock, or before that at a key or where pins take
    /// hold or let go.
    pub(crate) fn step_end(&self, start: f64) -> f64 {
        let from = start + SHORTEST_STEP;
        let tick = ((from / Playback::STEP).floor() + 1.0) * Playback::STEP;
        let tracks = (self.cloths.iter().map(|cloth| &cloth.track))
            .chain(self.characters.iter().map(|character| &character.track))
            .chain(self.settings.colliders.iter().map(|collider| &collider.track));
        let clips = (self.characters.iter().map(|character| (&character.playing, &character.rig)))
            .chain(self.mesh_colliders.iter().map(|own| (&own.playing, &own.file.rig)));
        let end = tracks.fold(tick, |end, track| track.straight_until(from, end));
        let end = clips.fold(end, |end, (playing, rig)| playing.sharp_key(rig, from, end).unwrap_or(end));
        let holds = self.settings.pins.iter().flatten().flat_map(|times| [times.from, times.until]);
        let end = holds.filter(|&time| time > from).fold(end, f64::min);
        if tick - end < SHORTEST_STEP { tick } else { end }
    }

    pub(crate) fn track(&self, object: usize) -> &Track {
        match self.cloths.get(object) {
            Some(cloth) => cloth.character.map_or(&cloth.track, |wearer| &self.characters[wearer].track),
            None => &self.characters[object - self.cloths.len()].track,
        }
    }

    /// A collider at a time, in its owner's space.
    pub(crate) fn collider(&self, index: usize, shape: Shape, time: f64) -> Collider {
        let source = &self.settings.colliders[index];
        let space = if let Owner::Character(_, space) = source.owner { space } else { Space::World };
        let (friction, static_friction) = source.friction_at(time);
        Collider { transform: source.track.at(time), space, friction, static_friction, ..Collider::new(shape) }
    }
}

/// The capsule between two placed spheres, with the matrix that leaves it there.
pub(super) fn capsule_between(spheres: [(Shape, Mat4); 2]) -> (Shape, Mat4) {
    let radius = |(shape, matrix): (Shape, Mat4)| match shape {
        Shape::Sphere { radius, .. } => radius * matrix.x_axis.length(),
        _ => unreachable!("a pair names only spheres"),
    };
    let [a, b] = spheres.map(|(_, matrix)| matrix.w_axis.truncate());
    (Shape::Capsule { a, b, radii: spheres.map(radius) }, Mat4::IDENTITY)
}

impl SceneCollider {
    pub fn find_owner(&self, scene: &Scene) -> Result<Owner, String> {
        match (&self.cloth, &self.character, &self.joint) {
            (None, None, None) => Ok(Owner::World),
            (Some(name), None, None) => find_name(name, scene.cloths.iter().map(|cloth| &*cloth.name))
                .map(Owner::Cloth)
                .map_err(|advice| format!("there is no cloth `{name}`; {advice}")),
            (None, Some(name), joint) => {
                let index = find_name(name, scene.characters.iter().map(|character| &*character.name))
                    .map_err(|advice| format!("there is no character `{name}`; {advice}"))?;
                let joint = joint.as_ref().map(|joint| joint_named(&scene.characters[index].rig, joint)).transpose()?;
                Ok(Owner::Character(index, joint.map_or(Space::Cloth, Space::Joint)))
            }
            _ => Err("a collider takes `cloth`, or `character` with or without `joint`".into()),
        }
    }
}
