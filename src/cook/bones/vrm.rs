//! VRM's spring bones. `shaders/cloth/vrm.wgsl` moves them.

use super::Builder;
use super::bone::{Action, Bone, BoneParticle};
use crate::cook::block::{Block, Pair, vector_pairs};
use crate::desc::{Collider, Shape, VrmCollider, VrmSpring};
use crate::error::{Result, check_range, check_vector, invalid};

const BEHIND_PLANE: u32 = 2;

fn pack_collider(collider: &VrmCollider) -> Option<[Pair; 4]> {
    let (a, b, radius, kind) = match collider.shape {
        Shape::Sphere { center, radius } => (center, center, radius, collider.inside.into()),
        Shape::Capsule { a, b, radii } if radii[0] == radii[1] => (a, b, radii[0], collider.inside.into()),
        Shape::Plane { point, normal } if !collider.inside => (point, point + normal.normalize(), 0.0, BEHIND_PLANE),
        _ => return None,
    };
    Some(bytemuck::cast([vector_pairs(a, radius.to_bits()), vector_pairs(b, u32::from(collider.joint) | kind << 16)]))
}

/// Returns where they are, and how many.
pub(super) fn pack_colliders(spring: &VrmSpring, block: &mut Block) -> Pair {
    [block.extend(spring.colliders.iter().filter_map(pack_collider).flatten()), spring.colliders.len() as u32]
}

pub(super) fn pack_bone(spring: &VrmSpring, index: usize, colliders: Pair) -> [Pair; 5] {
    let bone = spring.bones[index];
    let [first, second] = vector_pairs(bone.gravity, bone.stiffness.to_bits());
    let center = spring.center.map_or(u32::MAX, u32::from);
    [first, second, [1.0 - bone.drag_force, bone.hit_radius].map(f32::to_bits), [0, center], colliders]
}

impl Builder<'_> {
    pub(super) fn add_vrm(&mut self, spring: &VrmSpring, index: usize) -> Result<()> {
        spring.center.map_or(Ok(()), |center| self.hierarchy.check("a spring's center", center))?;
        for collider in &spring.colliders {
            self.hierarchy.check("a spring's collider", collider.joint)?;
            Collider::new(collider.shape).check()?;
            pack_collider(collider)
                .ok_or_else(|| invalid("a spring's collider", "must be a sphere, an untapered capsule or a plane"))?;
        }
        for (own, bone) in spring.bones.iter().enumerate() {
            self.claim(bone.joint)?;
            check_vector("a bone's tail", bone.tail)?;
            check_vector("a bone's gravity", bone.gravity)?;
            check_range("a bone's stiffness", bone.stiffness, 0.0..=1e6)?;
            check_range("a bone's drag_force", bone.drag_force, 0.0..=1.0)?;
            check_range("a bone's hit_radius", bone.hit_radius, 0.0..=100.0)?;
            let bone_particle = BoneParticle {
                position: bone.tail,
                joint: bone.joint,
                mass: 1.0,
                travel: f32::INFINITY,
                radius: bone.hit_radius,
                frequency: -1.0,
                ..BoneParticle::default()
            };
            let (particle, head) = (self.add(bone_particle), self.hierarchy.origin(bone.joint));
            self.bones[usize::from(bone.joint)] =
                Some(Bone { vrm: Some([index, own]), ..Bone::new(Action::Aims, particle, head, &bone_particle) });
        }
        Ok(())
    }
}
