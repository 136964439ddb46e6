//! What a shape was cooked from. This part of a file is read by every later version, so its layout changes only with
//! the file's version.

use glam::Vec3;

use super::codec::{Codec, codec};
use crate::cook::anchors::InnerAnchors;
use crate::cook::geometry::Geometry;
use crate::cook::shape::ClothShape;
use crate::desc::{
    Bones, Chains, CookOptions, ElementMaps, Join, Joint, Proxy, Region, Shape, Spring, VertexMaps, VrmBone,
    VrmCollider, VrmSpring,
};
use crate::error::Result;
use crate::mesh::{Face, Influences, Mesh, Morphs, TetMesh};

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub source: Source,
    pub options: CookOptions,
    /// The mesh that was given, unless the shape draws it as it was.
    pub input: Option<Mesh>,
    /// The particles that were asked of each coarser level.
    pub levels: Vec<usize>,
}

/// What a kind of body takes beside a mesh.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Sheet,
    /// With whether it was given a surface.
    Solid(TetMesh, bool),
    Rope(Vec<Vec3>, Vec<[u32; 2]>),
    Bones(Bones),
}

impl Recipe {
    pub fn new(source: Source, mesh: Option<&Mesh>, options: &CookOptions, geometry: &Geometry) -> Self {
        let input = mesh.filter(|&mesh| *mesh != geometry.mesh).cloned();
        Self { source, options: options.clone(), input, levels: Vec::new() }
    }

    /// `drawn` is the mesh that the shape had.
    pub(super) fn cook(&self, drawn: &Mesh) -> Result<ClothShape> {
        let (mesh, options) = (self.input.as_ref().unwrap_or(drawn), &self.options);
        match &self.source {
            Source::Sheet => ClothShape::cook(mesh, options)?.with_levels(&self.levels),
            Source::Solid(solid, has_surface) => ClothShape::cook_solid(solid, has_surface.then_some(mesh), options),
            Source::Rope(points, segments) => ClothShape::cook_rope(points, segments, options),
            Source::Bones(bones) => ClothShape::cook_bones(mesh, bones),
        }
    }
}

codec!(Recipe { source, options, input, levels });
codec!(Mesh { positions, faces, uvs, normals, tangents, influences, morphs, objects });
codec!(TetMesh { positions, tetrahedra });
codec!(CookOptions {
    pins,
    maps,
    proxy,
    merge_distance,
    regions,
    grain,
    pattern_scale,
    z_up,
    bending_stiffness,
    elements,
    fibers,
    fiber_sets
});
codec!(VertexMaps { max_distance, backstop, mass, stiffness, collides });
codec!(InnerAnchors { pins, maps });
codec!(ElementMaps { stiffness, viscosity, rest_scale, fiber_stiffness });
codec!(Region { elements, grain });
codec!(Bones { joints, chains, springs, vrm });
codec!(Joint { parent, origin });
codec!(Chains { roots, join, spread, tip, frequency, angle_limit, radius, mass, damping, gravity_scale, drag });
codec!(Spring { joint, weights, frequency, damping_ratio, travel });
codec!(VrmSpring { bones, colliders, center });
codec!(VrmBone { joint, tail, stiffness, gravity, drag_force, hit_radius });
codec!(VrmCollider { joint, shape, inside });

/// For an enum: a byte for the variant, and then its fields.
macro_rules! variants {
    ($type:ty; $($tag:literal => $name:ident $(($($part:ident),*))? $({ $($field:ident),* })?),* $(; $other:pat)?) => {
        impl Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$name $(($($part),*))? $({ $($field),* })? => {
                        out.push($tag);
                        $($($part.put(out);)*)? $($($field.put(out);)*)?
                    })*
                    $($other => out.push(u8::MAX),)?
                }
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                match u8::take(bytes)? {
                    $($tag => {
                        $($(let $part = Codec::take(bytes)?;)*)? $($(let $field = Codec::take(bytes)?;)*)?
                        Some(Self::$name $(($($part),*))? $({ $($field),* })?)
                    })*
                    _ => None,
                }
            }
        }
    };
}

variants!(Source; 0 => Sheet, 1 => Solid(solid, has_surface), 2 => Rope(points, segments), 3 => Bones(bones));
variants!(Proxy; 0 => None, 1 => Vertices(count), 2 => Mesh(mesh));
variants!(Join; 0 => None, 1 => Open, 2 => Closed);
// Bones are cooked with no other shapes.
variants!(Shape; 0 => Sphere { center, radius }, 1 => Capsule { a, b, radii }, 2 => Plane { point, normal }; _);

/// In place of a triangle's fourth corner.
const NO_CORNER: u32 = u32::MAX;

fn face_of([a, b, c, d]: [u32; 4]) -> Face {
    if d == NO_CORNER { Face::Triangle([a, b, c]) } else { Face::Quad([a, b, c, d]) }
}

impl Codec for Face {
    fn put(&self, out: &mut Vec<u8>) {
        <[u32; 4]>::put(&std::array::from_fn(|k| self.corners().get(k).copied().unwrap_or(NO_CORNER)), out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Codec::take(bytes).map(face_of)
    }

    fn take_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        let own = bytes.split_off(..count.checked_mul(16)?)?;
        Some(own.as_chunks::<16>().0.iter().map(|&own| face_of(bytemuck::cast(own))).collect())
    }
}

/// Whether it was cut; a byte for the count; and each joint with its weight.
impl Codec for Influences {
    fn put(&self, out: &mut Vec<u8>) {
        (self.is_cut(), self.iter().count() as u8).put(out);
        self.iter().for_each(|own| own.put(out));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Self::take_all(1, bytes)?.pop()
    }

    /// They are large, so each is filled where it lies.
    fn take_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        let mut all = Vec::with_capacity((count <= Mesh::MAX_VERTICES.min(bytes.len() / 2)).then_some(count)?);
        for _ in 0..count {
            let (is_cut, count): (bool, u8) = Codec::take(bytes)?;
            let weighted = bytes.split_off(..6 * usize::from(count))?.as_chunks().0.iter();
            let read = |&[a, b, ref weight @ ..]: &[u8; 6]| (u16::from_le_bytes([a, b]), f32::from_le_bytes(*weight));
            all.push_mut(Self::default()).fill(weighted.map(read), is_cut)?;
        }
        Some(all)
    }
}

impl Codec for Morphs {
    fn put(&self, out: &mut Vec<u8>) {
        Vec::from_iter(self.iter()).put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Vec::take(bytes).map(Self::new)
    }
}
