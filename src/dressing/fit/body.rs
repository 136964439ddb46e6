//! A wearer in its fitting pose, with the layers that it has on so far.

use glam::Vec3;

use super::section::{Column, contour};
use super::skeleton::{Bones, Skeleton};
use super::standard;
use crate::cook::Shells;
use crate::mesh::{Influences, Mesh, Posture, Surface, bounds};
use crate::transform::Transform;

/// Metres from the middle of an arm to the trunk, for the arm and some layers of cloth.
const ARM_ROOM: f32 = 0.12;

/// Limbs are the left (0) and the right (1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Trunk,
    Leg(usize),
    Arm(usize),
    /// A hand, a foot, or what those hold.
    End,
}

pub(super) struct Body {
    pub positions: Vec<Vec3>,
    /// Facing outwards: those of the skin, and then those of the layers.
    pub triangles: Vec<[u32; 3]>,
    pub skin_count: usize,
    /// For each position.
    parts: Vec<Part>,
}

/// Where a biped's parts are.
pub(super) struct Landmarks {
    /// From the shoulder to the wrist.
    pub arms: [[Vec3; 2]; 2],
    /// Heights.
    pub crotch: f32,
    pub hip: f32,
    pub waist: f32,
    pub shoulder_top: f32,
    /// Its girths over the standard person's.
    pub chest_size: f32,
    pub hip_size: f32,
}

impl Body {
    /// `posture` poses the mesh, and `place` then stands it as the standard person.
    pub fn new(mesh: &Mesh, posture: &Posture, place: Transform, skeleton: Option<&Skeleton>) -> Self {
        let positions: Vec<Vec3> = mesh.skinned(posture).into_iter().map(|at| place.apply(at)).collect();
        let shells = Shells::of_body(mesh, &Surface::weld_across_objects(mesh), &positions).oriented(&[]);
        let triangles: Vec<[u32; 3]> = shells.into_iter().flat_map(|shell| shell.0).collect();
        let part = |weights: &Influences| {
            let (skeleton, joint) = (skeleton?, usize::from(weights.iter().next()?.0));
            let holds = |limb: &Bones| skeleton.is_under(joint, limb.upper);
            let mut ends = skeleton.legs.iter().chain(&skeleton.arms).filter_map(|limb| limb.end);
            let end = ends.any(|end| skeleton.is_under(joint, end)).then_some(Part::End);
            end.or(skeleton.legs.iter().position(holds).map(Part::Leg)).or(skeleton
                .arms
                .iter()
                .position(holds)
                .map(Part::Arm))
        };
        let parts = mesh.influences.iter().map(|own| part(own).unwrap_or(Part::Trunk)).collect();
        Self { skin_count: triangles.len(), positions, triangles, parts }
    }

    pub fn put_on(&mut self, positions: &[Vec3], triangles: &[[u32; 3]], parts: Vec<Part>) {
        let first = self.positions.len() as u32;
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|own| first + own)));
        self.positions.extend(positions);
        self.parts.extend(parts);
    }

    /// For each point, that of the nearest vertex that is no hand or foot.
    #[cfg(feature = "window")]
    pub fn parts_near(&self, points: &[Vec3]) -> Vec<Part> {
        let limbs = (0..self.parts.len() as u32).filter(|&own| !matches!(self.parts[own as usize], Part::End));
        let nearest = crate::mesh::Nearest::among(&self.positions, limbs);
        points.iter().map(|&at| self.parts[nearest.point(at) as usize]).collect()
    }

    pub fn column(&self, has: impl Fn(Part) -> bool) -> Column {
        let triangles =
            self.triangles.iter().filter(|corners| corners.iter().all(|&own| has(self.parts[own as usize])));
        Column { positions: self.positions.clone(), triangles: triangles.copied().collect(), ..Column::default() }
    }

    /// With the legs.
    pub fn trunk(&self) -> Column {
        self.column(|part| matches!(part, Part::Trunk | Part::Leg(_)))
    }

    /// The least degrees from hanging down, above some, at which an arm's lower half has room beside the trunk.
    pub fn clear_arms(&self, [shoulder, wrist]: [Vec3; 2], least: f32) -> f32 {
        let (trunk, length) = (self.trunk(), shoulder.distance(wrist));
        let is_clear = |degrees: &f32| {
            let (out, down) = degrees.to_radians().sin_cos();
            [0.5, 0.75, 1.0].iter().all(|share| {
                let side = trunk.at(shoulder.y - share * length * down).map_or(0.0, |own| own.size.x / 2.0);
                shoulder.x + share * length * out > side + ARM_ROOM
            })
        };
        std::iter::successors(Some(least), |own| Some(own + 5.0))
            .take_while(|own| *own < 85.0)
            .find(is_clear)
            .unwrap_or(least.max(85.0))
    }

    /// `pose` moves a joint's point at rest to where the body has it.
    pub fn landmarks(&self, skeleton: &Skeleton, pose: impl Fn(usize, Vec3) -> Vec3) -> Landmarks {
        let [legs, arms] =
            [skeleton.legs, skeleton.arms].map(|pair| pair.map(|own| own.line.map(|at| pose(own.upper, at))));
        let (hip, shoulder, trunk) = (legs[0][0].y.midpoint(legs[1][0].y), arms[0][0], self.trunk());
        let (leg, back) = (hip - standard::ANKLE, standard::SHOULDER - hip);
        let middle = contour(&trunk.positions, &trunk.triangles, |own| trunk.positions[own].x);
        // Thighs may touch, and a skirt may be modelled on.
        let crotch = bounds(middle.into_iter().filter(|at| at.y > hip - 0.2 * leg)).0.y.min(hip - 0.04 * leg);
        let waists = trunk.between(hip + 0.2 * back, hip + 0.4 * back);
        let waist = waists.min_by(|a, b| a.1.girth.total_cmp(&b.1.girth)).map_or(hip + 0.3 * back, |own| own.0);
        // A large head may hang over the shoulder.
        let over_shoulder = contour(&self.positions, &self.triangles, |own| self.positions[own].x - 0.9 * shoulder.x);
        let highest = shoulder.y + 0.25 * back;
        let shoulder_top = bounds(over_shoulder.into_iter().filter(|at| at.y < highest)).1.y.max(shoulder.y + 0.02);
        Landmarks {
            chest_size: trunk.widest(hip + 0.6 * back, hip + 0.8 * back).max(0.1) / standard::CHEST_GIRTH,
            hip_size: trunk.widest(crotch, waist).max(0.1) / standard::HIP_GIRTH,
            arms,
            crotch,
            hip,
            waist,
            shoulder_top,
        }
    }
}
