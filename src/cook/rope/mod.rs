//! Cooks ropes and single points.

mod tubes;

use glam::Vec3;

use self::tubes::Tubes;
use super::body::Body;
use super::constraints::rope_elements;
use super::geometry::{Geometry, Parts};
use super::shape::ClothShape;
use super::stored::Source;
use crate::desc::CookOptions;
use crate::error::{Result, check_limit, check_vector, check_vertex, invalid};
use crate::mesh::{Buckets, Sample, Surface};

/// Of points, and of segments. Their tubes then fit a mesh.
const MAX_POINTS: usize = 50_000;
/// At one point. Each takes a colour of its own.
const MAX_NEIGHBOURS: usize = 256;
/// No particle is lighter than this share of the mean.
const MIN_LENGTH_SHARE: f32 = 0.1;
/// Metres. What stands for the spacing where there are only single points.
const LONE_SPACING: f32 = 0.1;

impl ClothShape {
    /// Prepares ropes, nets and single points, whose material is [`ClothParams::rope`](crate::ClothParams::rope).
    ///
    /// Points that coincide are joined, and one that is in no segment is a ball. The first vertices of the shape are the
    /// points, and its faces are the tubes round them. Of the options it takes pins and maps.
    pub fn cook_rope(points: &[Vec3], segments: &[[u32; 2]], options: &CookOptions) -> Result<Self> {
        if points.is_empty() {
            return Err(invalid("the rope", "is empty; it needs at least one point"));
        }
        check_limit("points or segments in a rope", points.len().max(segments.len()), MAX_POINTS, "make it several")?;
        points.iter().try_for_each(|&point| check_vector("a point", point))?;
        segments.iter().flatten().try_for_each(|&end| check_vertex("a segment", end, points.len()))?;
        if *options != (CookOptions { pins: options.pins.clone(), maps: options.maps.clone(), ..Default::default() }) {
            return Err(invalid("a rope", "takes only pins and maps; leave the other options as they are"));
        }

        let surface = Surface::of_segments(points, segments);
        let count = surface.positions.len();
        let both_ways = || surface.edges.iter().flat_map(|edge| [edge.ends.into(), (edge.ends[1], edge.ends[0])]);
        let neighbours = Buckets::new(count, both_ways);
        let busiest = (0..count as u32).map(|particle| neighbours.get(particle).len()).max().unwrap_or(0);
        check_limit("segments at one point", busiest, MAX_NEIGHBOURS, "spread them over more points")?;
        let total: f32 = surface.edges.iter().map(|edge| surface.distance(edge.ends)).sum();
        let mean = (total > 0.0).then(|| total / surface.edges.len() as f32);
        let length = |particle: u32| match neighbours.get(particle) {
            [] => mean.unwrap_or(1.0),
            others => {
                let halves = others.iter().map(|&other| surface.distance([particle, other]) / 2.0);
                halves.sum::<f32>().max(MIN_LENGTH_SHARE * mean.unwrap_or(0.0))
            }
        };
        let Tubes { mesh, vertices, particle_of } = Tubes::new(points, &surface, &neighbours);
        let geometry = Geometry::assemble(Parts {
            input_count: points.len(),
            report: surface.report,
            samples: surface.vertex_of.iter().copied().map(Sample::at_vertex).collect(),
            has_proxy: false,
            areas: (0..count as u32).map(length).collect(),
            spacing: mean.unwrap_or(LONE_SPACING),
            influences: Vec::new(),
            tables: (0..count as u32).map(|particle| [neighbours.get(particle).len() as u32, 0]).collect(),
            body: Body::Rope(rope_elements(&surface, &neighbours)),
            regions: None,
            mesh,
            vertices,
            particle_of,
            surface,
        });
        Self::with_options(geometry, Source::Rope(points.to_vec(), segments.to_vec()), None, options)
    }
}
