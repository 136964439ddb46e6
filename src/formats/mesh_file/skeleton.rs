//! A skeleton that has no mesh.

use super::MeshFile;
use crate::animation::Rig;
use crate::mesh::{Influences, Mesh};

/// Of the mean bone: the radius that each is drawn with.
#[cfg(feature = "scene")]
const STICK_RADIUS: f32 = 0.12;

impl MeshFile {
    /// A point at each node, and a segment to it from its parent.
    pub(crate) fn of_skeleton(mut rig: Rig) -> Result<Self, String> {
        let joints = rig.joint_for_each_node()?;
        let rest = rig.joints_at_rest();
        let mesh = Mesh {
            positions: joints.iter().map(|&joint| rest[usize::from(joint)].origin).collect(),
            influences: joints.iter().map(|&joint| Influences::new([(joint, 1.0)])).collect(),
            ..Mesh::default()
        };
        let segments = rig.nodes.iter().zip(0..).filter_map(|(node, own)| Some([node.parent? as u32, own])).collect();
        Ok(Self { segments, rig, ..mesh.into() })
    }

    /// Such a file with a stick to draw along each bone, after its own vertices.
    #[cfg(feature = "scene")]
    pub(crate) fn with_sticks(&self) -> Self {
        let (points, mut mesh) = (&self.mesh.positions, self.mesh.clone());
        let ends = self.segments.iter().map(|ends| ends.map(|end| end as usize));
        let mean = ends.clone().map(|[a, b]| points[a].distance(points[b])).sum::<f32>() / self.segments.len() as f32;
        mesh.normals = vec![glam::Vec3::Y; points.len()];
        for [a, b] in ends {
            let stick = Mesh::coarse_capsule(points[a], points[b], [STICK_RADIUS * mean; 2]);
            mesh.append(&Mesh { influences: vec![self.mesh.influences[a]; stick.positions.len()], ..stick });
        }
        Self { rig: self.rig.clone(), bones: self.bones.clone(), ..mesh.into() }
    }
}
