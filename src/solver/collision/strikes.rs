//! Raises a sheet's chosen frequency in the steps in which a fast collider could strike it. A pull crosses about one
//! edge in a substep, so a collider that outruns it leaves all the stretch to the cloth that it has hit.

use glam::{Quat, Vec3, Vec4Swizzles};

use super::collider_set::ColliderSet;
use super::packing::{BOX, CAPSULE, PLANE};
use crate::desc::{Filter, Method, Skin};
use crate::solver::cloth::Cloth;
use crate::solver::kernels::Features;
use crate::solver::records::{ColliderRecord, IN_FRAME, MotionRecord, ShapeRecord};
use crate::solver::schedule::Frequency;

/// Substeps while a collider moves by the particles' spacing.
const SUBSTEPS_AN_EDGE: f32 = 5.0;
/// Hz. The frequency rises in steps of this, so that it holds still while the speed wavers.
const NOTCH: f32 = 300.0;
/// m/s. The usual rounds of contact with cloth keep up with a collider of this speed.
const USUAL_ROUND_SPEED: f32 = 8.0;
const MOST_HASTE: u32 = 4;

/// Where the host knows a sheet to be in this step, from the origin of its transform.
struct Whereabouts {
    /// A ball that holds it. Nothing bounds a sheet with no pins.
    bounds: Option<(Vec3, f32)>,
    /// The diagonal of its bounds at rest, m.
    size: f32,
    /// Of its pins.
    moved: Vec3,
    filter: Option<Filter>,
}

impl Whereabouts {
    fn is_within(&self, distance_from: impl Fn(Vec3) -> f32) -> bool {
        self.bounds.is_none_or(|(centre, radius)| distance_from(centre) < radius)
    }

    /// How far the collider's surface moves against the sheet in the step, m; 0 if it is out of reach.
    fn travel_of(&self, collider: &ColliderRecord, frame: &MotionRecord) -> f32 {
        let (start, end, kind) = (&collider.start, &collider.end, collider.kind_and_space & 0xff);
        let in_frame = collider.kind_and_space >> 8 == IN_FRAME;
        let (scale, moved) = if in_frame { (frame.scale.abs(), Vec3::ZERO) } else { (1.0, self.moved) };
        let place = |point: Vec3| if in_frame { frame.rotation * point * frame.scale } else { point - frame.origin };
        let slide = (end.a - start.a).xyz() * scale;
        if kind == CAPSULE {
            let travel = slide.distance(moved).max(((end.b - start.b).xyz() * scale).distance(moved));
            let (a, axis) = (place(end.a.xyz()), place(end.b.xyz()) - place(end.a.xyz()));
            let is_near = self.is_within(|point| {
                let along = ((point - a).dot(axis) / axis.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
                point.distance(a + axis * along) - end.a.w.max(end.b.w) * scale - travel
            });
            return if is_near { travel } else { 0.0 };
        }
        let rotation = |shape: &ShapeRecord| Quat::from_vec4(shape.rotation);
        let chord = 2.0 * (rotation(end) * rotation(start).conjugate()).xyz().length();
        let radius = if kind == BOX { end.b.xyz().length() * scale } else { self.size };
        // The ground under a runner strikes nothing.
        let travel = slide.length().min(slide.distance(moved)) + chord * radius;
        let is_near = kind != BOX || self.is_within(|point| point.distance(place(end.a.xyz())) - radius - travel);
        if is_near && kind != PLANE { travel } else { 0.0 }
    }
}

/// m/s, of the fastest collider in these sets.
fn fastest<'a>(
    sets: impl IntoIterator<Item = &'a ColliderSet>,
    sheet: &Whereabouts,
    frame: &MotionRecord,
    dt: f32,
) -> f32 {
    let moving = sets.into_iter().filter(|set| dt > 0.0 && (set.is_moving() || sheet.moved != Vec3::ZERO));
    let mut most = 0f32;
    for set in moving {
        let mut try_one = |record: &ColliderRecord, filter: Filter| {
            if sheet.filter.is_none_or(|own| own.meets(filter)) {
                most = most.max(sheet.travel_of(record, frame) / dt);
            }
        };
        let unplaced = set.moving().filter(|_| set.tree.is_some() && sheet.bounds.is_none());
        set.listed().chain(unplaced).for_each(|at| try_one(&set.records[at], set.members[at].1.filter));
        if let Some((tree, (centre, radius))) = set.tree.as_ref().zip(sheet.bounds) {
            tree.visit_near(frame.origin + centre, radius + sheet.moved.length(), try_one);
        }
    }
    most
}

#[cfg(feature = "scene")]
impl crate::solver::Solver {
    /// Has every cloth take at least this many rounds of contact with cloth for each usual one.
    pub(crate) fn set_least_haste(&mut self, haste: u32) {
        self.cloths.values_mut().for_each(|cloth| cloth.least_haste = haste);
    }
}

impl Cloth {
    /// Of the fastest collider that could strike it in a step of `dt` seconds, m/s. A garment's frequency already
    /// allows for its wearer's.
    fn strike_speed(&self, shared: &ColliderSet, frame: &MotionRecord, dt: f32) -> f32 {
        let (geometry, anchors) = (&self.setup.shape.geometry, &self.setup.shape.anchors);
        if shared.records.is_empty() && self.colliders.records.is_empty() {
            return 0.0;
        }
        let moved = anchors.pinned_particles.first().map_or(Vec3::ZERO, |_| frame.frame_velocity * dt);
        let (bounds, size) = (self.ball(frame.rotation, frame.scale), geometry.size * frame.scale.abs());
        let sheet = Whereabouts { bounds, size, moved, filter: Some(self.setup.params.filter) };
        fastest([shared, &self.colliders], &sheet, frame, dt)
    }

    /// One that its pins keep it in, from the origin of its transform.
    pub(crate) fn ball(&self, rotation: Quat, scale: f32) -> Option<(Vec3, f32)> {
        let (geometry, anchors) = (&self.setup.shape.geometry, &self.setup.shape.anchors);
        let pin =
            anchors.pinned_particles.first().filter(|_| self.pin_targets.is_empty() && self.setup.sets.is_empty());
        let rest = geometry.surface.position(*pin?);
        let posed = if matches!(self.setup.skin, Skin::None) { 0.0 } else { rest.length() };
        Some((rotation * rest * scale, (geometry.size + anchors.drop + posed) * scale.abs()))
    }

    /// Hz. One that the caller has named is left as it is.
    pub(crate) fn frequency_when_struck(
        &self,
        usual: Frequency,
        shared: &ColliderSet,
        frame: &MotionRecord,
        dt: f32,
    ) -> f32 {
        let (params, geometry) = (&self.setup.params, &self.setup.shape.geometry);
        if params.frequency.is_some() || params.method == Method::Projective || !geometry.body.is_sheet() {
            return usual.taken;
        }
        let edges = self.strike_speed(shared, frame, dt) / (geometry.spacing * frame.scale.abs());
        let wanted = SUBSTEPS_AN_EDGE * edges / (params.iterations as f32).sqrt();
        if wanted > usual.taken {
            ((wanted / NOTCH).ceil() * NOTCH).min(usual.most).max(usual.taken)
        } else {
            usual.taken
        }
    }

    /// How many rounds of contact with cloth it takes for each usual one. The guard would hold back layers that are
    /// driven too far in a round, and the collider would pass through them.
    pub(crate) fn haste_when_struck(&self, shared: &ColliderSet, frame: &MotionRecord, dt: f32) -> u32 {
        let speed = if !self.allocation.planned.plan.features.contains(Features::TIED) {
            self.strike_speed(shared, frame, dt)
        } else {
            // Cloths that are tied take the same rounds, so nothing of this one may count.
            let anywhere = Whereabouts { bounds: None, size: 0.0, moved: Vec3::ZERO, filter: None };
            fastest([shared], &anywhere, &MotionRecord { scale: 1.0, ..Default::default() }, dt)
        };
        ((speed / USUAL_ROUND_SPEED).ceil() as u32).min(MOST_HASTE).max(self.least_haste)
    }
}
