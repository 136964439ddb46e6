//! A small dressed figure for the tests of what a game does.

use crate::rig::*;

/// A skirt on hips (joint 0) and two legs, which run along +Z.
pub struct Runner;

impl Runner {
    pub fn mesh([round, down]: [u32; 2]) -> Mesh {
        let mut mesh = Mesh::patch([round, down], |uv| {
            let way = Vec2::from_angle(std::f32::consts::TAU * uv.x) * (0.19 + 0.12 * uv.y);
            vec3(way.x, 1.0 - 0.45 * uv.y, way.y)
        });
        let weights = |at: &Vec3| {
            let (low, left) = (1.0 - at.y, (0.5 + 2.0 * at.x).clamp(0.0, 1.0));
            Influences::new([(0, 1.0 - low), (1, low * left), (2, low * (1.0 - left))])
        };
        mesh.influences = mesh.positions.iter().map(weights).collect();
        mesh
    }

    pub fn skirt(vertices: [u32; 2]) -> ClothShape {
        cook(&Self::mesh(vertices), 0..vertices[0])
    }

    pub fn joints(frame: u32) -> [Mat4; 3] {
        let (phase, hip) = (frame as f32 * FRAME * 8.0, Vec3::Y * 0.92);
        let hips = Mat4::from_translation(Vec3::Y * 0.02 * (2.0 * phase).sin());
        let leg = |sense: f32| {
            let swing = Mat4::from_rotation_x(0.6 * sense * phase.sin());
            hips * Mat4::from_translation(hip) * swing * Mat4::from_translation(-hip)
        };
        [hips, leg(1.0), leg(-1.0)]
    }

    pub fn place(frame: u32) -> Transform {
        let seconds = frame as f32 * FRAME;
        Transform::new(
            vec3(3.0, 0.0, 2.0 * (seconds - 0.5 * (1.0 - (-2.0 * seconds).exp()))),
            Quat::from_rotation_y(0.3 * seconds),
            1.0,
        )
    }

    pub fn legs() -> [Collider; 2] {
        [(1, 0.08), (2, -0.08)].map(|(joint, x)| {
            let mut leg =
                Collider::new(Shape::Capsule { a: vec3(x, 0.9, 0.0), b: vec3(x, 0.4, 0.0), radii: [0.07, 0.05] });
            leg.space = Space::Joint(joint);
            leg
        })
    }

    pub fn add(rig: &mut Rig, shape: &ClothShape) -> (SkeletonId, ClothId) {
        let skeleton = rig.solver.add_skeleton(&Self::joints(0)).unwrap();
        (skeleton, Self::dress(rig, skeleton, shape))
    }

    pub fn dress(rig: &mut Rig, skeleton: SkeletonId, shape: &ClothShape) -> ClothId {
        Self::legs().iter().for_each(|leg| _ = rig.solver.add_collider(Scope::Skeleton(skeleton), leg).unwrap());
        rig.add(shape, |desc| {
            (desc.skin, desc.transform, desc.params.model) = (Skin::Skeleton(skeleton), Self::place(0), Model::Links)
        })
    }

    pub fn pose(rig: &mut Rig, (skeleton, cloth): (SkeletonId, ClothId), frame: u32) {
        rig.solver.set_joints(skeleton, &Self::joints(frame)).unwrap();
        rig.solver.set_transform(cloth, Self::place(frame)).unwrap();
    }

    /// On the host.
    pub fn skinned(mesh: &Mesh, frame: u32) -> Vec<Vec3> {
        let joints = Self::joints(frame);
        let skin = |(&at, weights): (&Vec3, &Influences)| {
            weights.iter().map(|(joint, weight)| joints[usize::from(joint)].transform_point3(at) * weight).sum()
        };
        mesh.positions.iter().zip(&mesh.influences).map(skin).map(|at| Self::place(frame).apply(at)).collect()
    }
}
