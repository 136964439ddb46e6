//! Bevy's meshes and transforms, as the library takes them.

use bevy::mesh::{MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values};
use bevy::prelude::*;
use drapery::{Face, Influences};

/// Scales that differ by less than this share are the same but for rounding.
const SAME_SCALE: f32 = 1e-4;

/// A `GlobalTransform`, split into what the solver can follow and what must be in the mesh.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub transform: drapery::Transform,
    /// The scale of each axis, over the transform's.
    pub stretch: Vec3,
}

impl Placement {
    /// `None` for one that is flattened, as in an animation that grows from nothing.
    pub fn of(matrix: Mat4) -> Option<Self> {
        let scale = steady(matrix.determinant().cbrt(), 1.0);
        if !(1e-4..=1e4).contains(&scale.abs()) {
            return None;
        }
        // The library mirrors by a negative scale on all three axes.
        let (stretch, rotation, translation) =
            (matrix * Mat4::from_scale(Vec3::splat(scale.recip()))).to_scale_rotation_translation();
        let stretch = if stretch.abs_diff_eq(Vec3::ONE, SAME_SCALE) { Vec3::ONE } else { stretch };
        Some(Self { transform: drapery::Transform::new(translation, rotation.normalize(), scale), stretch })
    }
}

/// Keeps rounding from looking like a change of scale, which would wake a cloth and plan it again.
pub fn steady(scale: f32, before: f32) -> f32 {
    if (scale / before - 1.0).abs() < SAME_SCALE { before } else { scale }
}

fn unreadable(attribute: MeshVertexAttribute) -> String {
    format!("its mesh has a compressed `{}`; load it without attribute compression", attribute.name)
}

pub fn library_mesh(mesh: &Mesh) -> Result<drapery::Mesh, String> {
    if mesh.try_attributes().is_err() {
        return Err("its mesh is only on the GPU; give the asset `RenderAssetUsages::MAIN_WORLD` too".into());
    }
    macro_rules! read {
        ($name:ident, $variant:ident) => {
            match mesh.attribute(Mesh::$name) {
                Some(Values::$variant(values)) => values.iter().copied(),
                Some(_) => return Err(unreadable(Mesh::$name)),
                None => [].iter().copied(),
            }
        };
    }
    let positions = Vec::from_iter(read!(ATTRIBUTE_POSITION, Float32x3).map(Vec3::from));
    if let Some((attribute, values)) = mesh.attributes().find(|(_, values)| values.len() != positions.len()) {
        let (name, given, needed) = (attribute.name, values.len(), positions.len());
        return Err(format!("its mesh has {given} values of `{name}`; give one for each of its {needed} positions"));
    }
    let corners: Vec<u32> = match mesh.indices() {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let faces = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.iter().copied().map(Face::Triangle).collect(),
        other => return Err(format!("its mesh is a {other:?}; make it a TriangleList")),
    };
    let mut library = drapery::Mesh::new(positions, faces);
    library.uvs = read!(ATTRIBUTE_UV_0, Float32x2).map(Vec2::from).collect();
    library.normals = read!(ATTRIBUTE_NORMAL, Float32x3).map(Vec3::from).collect();
    library.tangents = read!(ATTRIBUTE_TANGENT, Float32x4).map(Vec4::from).collect();
    let weighted = read!(ATTRIBUTE_JOINT_INDEX, Uint16x4).zip(read!(ATTRIBUTE_JOINT_WEIGHT, Float32x4));
    library.influences = weighted.map(|(joints, weights)| Influences::new(joints.into_iter().zip(weights))).collect();
    Ok(library)
}
