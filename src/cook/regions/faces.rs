//! Takes the regions of a sheet from the faces that are drawn to those that are simulated.

use std::cell::OnceCell;
use std::collections::HashMap;

use glam::Vec3;

use super::{Part, Regions, region_of_each};
use crate::desc::{Mix, Region};
use crate::error::Result;
use crate::mesh::{Face, Mesh, Nearest, Sample, Surface, doubled_area};

fn sorted(mut corners: [u32; 3]) -> [u32; 3] {
    corners.sort_unstable();
    corners
}

impl Regions {
    /// `welded` has the input's particles, and `samples` the place on the input of each of the `surface`'s. `None` if
    /// there are no regions.
    pub(in crate::cook) fn of_sheet(
        regions: &[Region],
        input: &Mesh,
        welded: &[u32],
        (surface, samples): (&Surface, &[Sample]),
    ) -> Result<Option<Self>> {
        if regions.is_empty() {
            return Ok(None);
        }
        let key = |corners: [u32; 3]| sorted(corners.map(|vertex| welded[vertex as usize]));
        let mut region_of = HashMap::new();
        for (face, region) in input.faces.iter().zip(region_of_each(regions, input.faces.len(), "faces")?) {
            region_of.extend(face.starting_at_reflex(&input.positions).triangles().map(|own| (key(own), region)));
        }
        let nearest = OnceCell::new();
        let find = |face: &Face| {
            let corners = face.triangles().next()?;
            let own = corners.map(|corner| samples[corner as usize]);
            let is_drawn = own.iter().all(|sample| *sample == Sample::at_vertex(sample.vertices[0]));
            let same = is_drawn.then(|| region_of.get(&key(own.map(|sample| sample.vertices[0])))).flatten();
            let under = || {
                let centre = corners.iter().map(|&corner| surface.position(corner)).sum::<Vec3>() / 3.0;
                let facing = doubled_area(corners, &surface.positions).normalize_or_zero();
                let nearest = nearest.get_or_init(|| Nearest::new(&input.positions, input.triangles()));
                region_of.get(&key(nearest.sample(centre, facing).vertices))
            };
            *same.or_else(under)?
        };
        let parts = surface.faces.iter().map(|face| Part {
            corners: face.corners(),
            size: face.area(&surface.positions),
            mix: Mix { region: find(face), ..Mix::default() },
        });
        Self::new(&parts.collect::<Vec<_>>(), surface.positions.len()).map(Some)
    }
}
