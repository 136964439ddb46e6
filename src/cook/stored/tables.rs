//! What cooking a sheet worked out. It is only a cache: a version that lays it out otherwise cooks the recipe again.
//!
//! Every number that the host indexes with is checked. The blocks are for shaders, whose reads wgpu keeps in bounds.

use std::sync::Arc;

use super::codec::{Codec, codec, plain};
use crate::cook::anchors::Anchors;
use crate::cook::block::Block;
use crate::cook::body::{Body, WeaveOptions};
use crate::cook::constraints::{KINDS, kind_of};
use crate::cook::geometry::Geometry;
use crate::cook::layout::{Layout, Packing};
use crate::cook::levels::Level;
use crate::cook::regions::Regions;
use crate::desc::{ClothParams, CookOptions};
use crate::mesh::{Buckets, Edge, Face, Mesh, MeshReport, Sample, Surface};

/// Raise it whenever cooking gives other tables, or these are stored otherwise.
pub(super) const TABLES_VERSION: u32 = 1;

plain!(Edge, Sample);
codec!(Block { pairs, ..Block::new() });
codec!(Layout { block, cooked_numbers, tags_at, passes, tile_constraints, tile_colours });
codec!(Surface { positions, faces, flipped, edges, rings, particle_of, vertex_of, piece_of, report });
codec!(MeshReport {
    particles,
    pieces,
    boundary_edges,
    non_manifold_edges,
    degenerate_faces,
    duplicate_faces,
    flipped_faces,
    loose_vertices,
    overweighted_vertices
});

impl<T: Codec + Copy + Default> Codec for Buckets<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.parts().0.put(out);
        self.parts().1.put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Codec::take(bytes).and_then(|(starts, values)| Self::from_parts(starts, values))
    }
}

pub(in crate::cook) fn all_under<'a>(numbers: impl IntoIterator<Item = &'a u32>, count: usize) -> bool {
    // With no early exit, it is done many at a time.
    let count = u32::try_from(count).unwrap_or(u32::MAX);
    numbers.into_iter().fold(true, |all, &number| all & (number < count))
}

fn is_sound(surface: &Surface) -> bool {
    let (count, (starts, rings)) = (surface.positions.len(), surface.rings.parts());
    let [ends, faces] = surface.edges.iter().fold([0; 2], |most, Edge { ends, faces, .. }| {
        [most[0].max(ends[0]).max(ends[1]), most[1].max(faces[0]).max(faces[1])]
    });
    count > 0
        && [surface.vertex_of.len(), surface.piece_of.len(), starts.len() - 1] == [count; 3]
        && surface.positions.iter().all(|at| at.is_finite())
        && all_under(surface.faces.iter().flat_map(Face::corners).chain([&ends]), count)
        && all_under([&faces], surface.faces.len())
        && [rings.as_flattened(), &surface.particle_of, &surface.piece_of].into_iter().all(|own| all_under(own, count))
}

/// Declares the fields of a geometry that are stored as they are.
macro_rules! geometry {
    ($($field:ident),*) => {
        fn put_geometry(geometry: &Geometry, out: &mut Vec<u8>) {
            $(geometry.$field.put(out);)*
        }

        fn take_geometry(bytes: &mut &[u8], mesh: Mesh, body: Body) -> Option<Geometry> {
            let (layouts, outline, later) = Default::default();
            Some(Geometry { $($field: Codec::take(bytes)?,)* mesh, body, layouts, outline, later })
        }
    };
}

geometry!(
    input_count,
    report,
    surface,
    samples,
    particle_of,
    has_proxy,
    riders,
    areas,
    mean_area,
    size,
    spacing,
    overhang,
    quad_share,
    block,
    rings_at,
    vertices_at,
    influences_at,
    influence_count,
    joint_count,
    morph_count,
    probes,
    body_at,
    regions
);

fn fits_together(geometry: &Geometry, input: &Mesh, options: &CookOptions) -> bool {
    let Geometry { surface, samples, particle_of, .. } = geometry;
    let (particles, vertices) = (surface.positions.len(), geometry.mesh.positions.len());
    let offsets = [geometry.rings_at, geometry.vertices_at, geometry.influences_at, geometry.body_at];
    is_sound(surface)
        && geometry.input_count == input.positions.len()
        && (geometry.input_count..=particle_of.len()).contains(&vertices)
        && [samples.len(), geometry.areas.len()] == [particles; 2]
        && (geometry.has_proxy || surface.particle_of.len() == vertices && all_under(&surface.vertex_of, vertices))
        && all_under(particle_of, particles)
        && all_under(samples.iter().flat_map(|sample| &sample.vertices), geometry.input_count)
        && all_under(&offsets, geometry.block.pairs.len() + 1)
        && geometry.probes.iter().all(|probe| probe.0 < geometry.joint_count)
        && [geometry.mean_area, geometry.size, geometry.spacing].iter().all(|own| own.is_normal() && *own > 0.0)
        && geometry.regions.as_ref().is_none_or(|own: &Regions| own.fits(surface, options.regions.len()))
}

impl Level {
    /// With the constraints that the default fabric takes, laid out.
    pub(super) fn put(&self, out: &mut Vec<u8>) {
        let (geometry, kind) = (&*self.geometry, kind_of(&self.geometry, &ClothParams::default()));
        put_geometry(geometry, out);
        kind.put(out);
        KINDS[kind].layout(geometry, geometry.usual_order(), Packing::Tiles).put(out);
        self.anchors.put(geometry, kind, out);
    }

    /// `input` and `options` must have passed the checks of cooking.
    pub(super) fn take(bytes: &mut &[u8], drawn: Mesh, input: Option<&Mesh>, options: &CookOptions) -> Option<Self> {
        let body = Body::Sheet(WeaveOptions::new(input.unwrap_or(&drawn), options));
        let geometry = take_geometry(bytes, drawn, body)?;
        let (kind, layout): (usize, Layout) = Codec::take(bytes)?;
        let is_whole = fits_together(&geometry, input.unwrap_or(&geometry.mesh), options)
            && kind < KINDS.len()
            && layout.passes.len().max(layout.tags_at as usize) <= layout.block.pairs.len()
            && all_under(&layout.cooked_numbers, layout.cooked_numbers.len());
        let anchors = Anchors::take(bytes, is_whole.then_some(&geometry)?, kind)?;
        geometry.layouts.get_or_pack((KINDS[kind].name, geometry.usual_order(), Packing::Tiles), || layout);
        Some(Self { geometry: Arc::new(geometry), anchors: Arc::new(anchors) })
    }
}
