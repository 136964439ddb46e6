//! Cooks a solid. `shaders/constraints/tetrahedra.wgsl` solves it.

mod embed;

use self::embed::Embedding;
use super::body::{Body, Volume};
use super::constraints::Element;
use super::geometry::{Geometry, Parts};
use super::regions::{Fibers, Regions};
use super::shape::ClothShape;
use super::stored::Source;
use super::vertices::direct_vertices;
use crate::desc::{CookOptions, Proxy};
use crate::error::{Result, check_memory, invalid};
use crate::mesh::{Influences, Mesh, Nearest, Surface, TetMesh};

/// No particle is lighter than this share of the mean.
const MIN_VOLUME_SHARE: f32 = 0.05;
/// For each tetrahedron, at the peak of cooking.
const COOKING_BYTES: usize = 250;

impl ClothShape {
    /// Prepares a solid, whose material is [`ClothParams::solid`](crate::ClothParams::solid).
    ///
    /// Its vertices are those of `surface`, carried along inside the tetrahedra, or else the solid's own points. Pins,
    /// maps and fibres belong to those vertices.
    pub fn cook_solid(solid: &TetMesh, surface: Option<&Mesh>, options: &CookOptions) -> Result<Self> {
        check_memory("tetrahedra", solid.tetrahedra.len(), COOKING_BYTES, "use a coarser mesh")?;
        let boundary = solid.boundary()?;
        surface.unwrap_or(&boundary).check()?;
        let (given, surface) = (surface, surface.map(Mesh::wound_alike));
        let mesh = surface.as_deref().unwrap_or(&boundary);
        if options.proxy != Proxy::None
            || options.merge_distance != 0.0
            || options.pattern_scale.is_some()
            || options.grain != 0.0
        {
            return Err(invalid(
                "a solid",
                "takes no proxy, grain or pattern; choose the size of its tetrahedra instead",
            ));
        }
        if !options.bending_stiffness.is_empty() {
            return Err(invalid("bending_stiffness", "is for a sheet; give a solid a map of `elements`"));
        }
        options.elements.check(solid.tetrahedra.len())?;

        let particles = Surface::unwelded(solid.positions.clone(), &boundary.faces);
        // A surface whose vertices are the solid's own points gives only its UVs and weights.
        let nearest = (mesh.positions != solid.positions).then(|| Nearest::new(&mesh.positions, mesh.triangles()));
        let embedding = nearest.as_ref().map(|nearest| Embedding::new(solid, mesh, nearest));
        let samples = solid.places_on(mesh);
        let fibers = Fibers::new(solid, &samples, mesh.positions.len(), options)?;

        let (mut volumes, mut elements) = (vec![0f32; samples.len()], Vec::new());
        for (index, corners) in solid.sound() {
            let (edges, [stiffness, viscosity, rest_scale, _]) = (solid.edges(corners), options.elements.of(index));
            corners.iter().for_each(|&corner| volumes[corner as usize] += edges.determinant() / 24.0);
            let (shares, mut data) = (edges.inverse(), [0.0; 14]);
            for (column, factor) in [stiffness, viscosity, rest_scale].into_iter().enumerate() {
                shares.col(column).extend(factor).write_to_slice(&mut data[4 * column..]);
            }
            let (factor, direction) = fibers.packed(index, 0);
            (data[12], data[13]) = (f32::from_bits(direction), factor);
            elements.push(Element { corners, family: 0, data });
        }
        let total = volumes.iter().copied().map(f64::from).sum::<f64>() as f32;
        let mean = total / volumes.len() as f32;

        let skinned = if mesh.influences.is_empty() { &[] } else { &samples[..] };
        let geometry = Geometry::assemble(Parts {
            mesh: mesh.clone(),
            input_count: mesh.positions.len(),
            report: Default::default(),
            particle_of: embedding
                .as_ref()
                .map_or(particles.particle_of.clone(), |embedding| embedding.particle_of.clone()),
            has_proxy: embedding.is_some(),
            areas: volumes.iter().map(|volume| volume.max(MIN_VOLUME_SHARE * mean)).collect(),
            spacing: mean.cbrt(),
            influences: skinned.iter().map(|sample| Influences::blend(&mesh.influences, sample.parts())).collect(),
            vertices: match &embedding {
                Some(embedding) => embedding.vertices.clone(),
                None => direct_vertices(mesh, &particles, &particles.normals()),
            },
            tables: Vec::new(),
            body: Body::Solid(Volume {
                mean_volume: total / elements.len() as f32,
                thickness: 4.0 * total / boundary.faces.iter().map(|face| face.area(&boundary.positions)).sum::<f32>(),
                bulge: embedding.as_ref().map_or(0.0, |embedding| embedding.bulge(&boundary, mean.cbrt())),
                elements,
                holders: embedding.map(|embedding| embedding.holders).unwrap_or_default(),
            }),
            regions: Regions::of_solid(solid, &fibers, options)?,
            surface: particles,
            samples,
        });
        Self::with_options(geometry, Source::Solid(solid.clone(), given.is_some()), given, options)
    }
}
