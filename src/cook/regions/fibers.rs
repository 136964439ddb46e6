//! The regions of a solid, and the sets of fibres that run through each tetrahedron.

use glam::Vec3;

use super::{Part, Regions, region_of_each};
use crate::cook::block::pack_direction;
use crate::desc::{CookOptions, MAX_REGIONS, Mix};
use crate::error::{Result, check_limit, check_vector, invalid};
use crate::mesh::{Sample, TetMesh};

/// For each tetrahedron: two places for a set's number, with the direction of its fibres times their factor.
pub(in crate::cook) struct Fibers(Vec<[Option<(u8, Vec3)>; 2]>);

impl Fibers {
    /// `places` are those of the solid's points on a surface of `vertex_count` vertices.
    pub fn new(solid: &TetMesh, places: &[Sample], vertex_count: usize, options: &CookOptions) -> Result<Self> {
        let (count, sets) = (solid.tetrahedra.len(), &options.fiber_sets);
        check_limit("sets of fibres", sets.len(), MAX_REGIONS, "join those that pull together")?;
        let mut vectors = options.fibers.iter().chain(sets.iter().flatten());
        vectors.try_for_each(|&fiber| check_vector("a fiber's direction", fiber))?;
        if ![0, vertex_count].contains(&options.fibers.len()) {
            return Err(invalid("fibers", format!("needs a direction for each of {vertex_count} vertices")));
        }
        if sets.iter().any(|set| set.len() != count) || !sets.is_empty() && !options.fibers.is_empty() {
            return Err(invalid(
                "fiber_sets",
                format!("needs no `fibers`, and a vector for each of {count} tetrahedra"),
            ));
        }
        // Directions that cancel leave no fibre.
        let only = sets.is_empty().then(|| match options.fibers[..] {
            [] => vec![Vec3::Z; count],
            _ => solid.means(places, &options.fibers).into_iter().map(Vec3::normalize_or_zero).collect(),
        });
        let through = |element: usize| {
            let own = only.iter().chain(sets).map(|set| set[element] * options.elements.of(element)[3]);
            let mut own = (0..=u8::MAX).zip(own).filter(|(_, fiber)| fiber.length_squared() > 1e-20);
            match [own.next(), own.next(), own.next()] {
                [Some((a, _)), Some((b, _)), Some((c, _))] => Err(invalid(
                    "a fiber set",
                    format!(
                        "can share a tetrahedron with one other, but sets {a}, {b} and {c} meet; narrow one of them"
                    ),
                )),
                [first, second, _] => Ok([first, second]),
            }
        };
        (0..count).map(through).collect::<Result<_>>().map(Self)
    }

    /// The factor and the packed direction of a tetrahedron's first or second set.
    pub fn packed(&self, element: usize, place: usize) -> (f32, u32) {
        let fiber = self.0[element][place].map_or(Vec3::ZERO, |own| own.1);
        (fiber.length(), pack_direction(fiber.normalize_or(Vec3::Z)))
    }
}

impl Regions {
    /// `None` for a solid of one material, with one set of fibres.
    pub(in crate::cook) fn of_solid(solid: &TetMesh, fibers: &Fibers, options: &CookOptions) -> Result<Option<Self>> {
        if options.regions.is_empty() && options.fiber_sets.len() < 2 {
            return Ok(None);
        }
        if options.regions.iter().any(|region| region.grain.is_some()) {
            return Err(invalid("a region's grain", "is for a sheet; give a solid fibres"));
        }
        let region_of = region_of_each(&options.regions, solid.tetrahedra.len(), "tetrahedra")?;
        let sound: Vec<(usize, [u32; 4])> = solid.sound().collect();
        let parts = sound.iter().map(|(element, corners)| Part {
            corners,
            size: solid.edges(*corners).determinant() / 6.0,
            mix: Mix { region: region_of[*element], fibers: fibers.0[*element].map(|own| Some(own?.0)) },
        });
        let regions = Self::new(&parts.collect::<Vec<_>>(), solid.positions.len())?;
        Ok(Some(Self { second_fibers: sound.iter().map(|own| fibers.packed(own.0, 1)).collect(), ..regions }))
    }
}
