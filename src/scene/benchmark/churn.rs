//! `churn`: cloths and colliders that come and go, and features that are switched, after warming.

use std::collections::VecDeque;

use glam::{Vec2, Vec3, vec3};

use super::cases::Dice;
use super::workload::{Workload, plain_links, spot};
use crate::cook::ClothShape;
use crate::desc::{
    Area, AreaWind, ClothDesc, ClothParams, Collider, ColliderId, CookOptions, Environment, Scope, Shape,
};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::solver::{Blast, Uses};
use crate::transform::Transform;

const CLOTHS: usize = 48;
/// Vertices on a side of each shape.
const SIDES: [u32; 3] = [12, 16, 24];
const MOST_COLLIDERS: usize = 12;

#[derive(Debug)]
pub(super) struct Churn {
    shapes: Vec<ClothShape>,
    colliders: VecDeque<ColliderId>,
    dice: Dice,
}

impl Workload {
    pub(super) fn add_churn(&mut self) -> Result<()> {
        let cook = |side: u32| {
            ClothShape::cook(&Mesh::grid(Vec2::ONE, [side; 2]), &CookOptions::pinned(0..side))?.with_levels(&[64])
        };
        let shapes = SIDES.into_iter().map(cook).collect::<Result<Vec<_>>>()?;
        let uses = Uses::COLLIDERS | Uses::WIND | Uses::FADES | Uses::UNPINNING;
        shapes.iter().try_for_each(|shape| self.solver.pipelines().warm(shape, &plain_links(), uses))?;
        self.solver.set_environment(Environment::default())?;
        for place in 0..CLOTHS {
            self.cloths.push(self.solver.add_cloth(&shapes[place % shapes.len()], &desc_at(place))?);
        }
        self.churn = Some(Churn { shapes, colliders: VecDeque::new(), dice: Dice::new(1) });
        Ok(())
    }

    /// Replaces one cloth, and makes one other change.
    pub(super) fn churn(&mut self) -> Result<()> {
        let (Some(Churn { shapes, colliders, dice }), solver) = (&mut self.churn, &mut self.solver) else {
            return Ok(());
        };
        let place = dice.under(CLOTHS);
        solver.remove_cloth(self.cloths[place])?;
        self.cloths[place] = solver.add_cloth(&shapes[dice.under(shapes.len())], &desc_at(place))?;

        let (place, is_on) = (dice.under(CLOTHS), dice.under(2) == 0);
        let (cloth, center) = (self.cloths[place], spot(place) - vec3(0.0, 0.6, 0.4));
        let kinds = [
            Shape::Sphere { center, radius: 0.25 },
            Shape::Box { center, size: Vec3::splat(0.3) },
            Shape::Capsule { a: center - Vec3::X, b: center + Vec3::X, radii: [0.1; 2] },
            Shape::Plane { point: Vec3::NEG_Y * 2.0, normal: Vec3::Y },
        ];
        let collider = Collider::new(kinds[dice.under(kinds.len())]);
        let (wind, turbulence) = (Vec3::Z * 3.0, f32::from(is_on) * 0.4);
        match self.frame % 10 {
            0 if colliders.len() < MOST_COLLIDERS => {
                solver.add_collider(Scope::All, &collider).map(|id| colliders.push_back(id))
            }
            1 if is_on => colliders.pop_front().map_or(Ok(()), |id| solver.remove_collider(id)),
            2 => solver.add_collider(Scope::Cloth(cloth), &collider).map(drop),
            3 => solver.set_environment(Environment { wind, turbulence, ..Environment::default() }),
            4 => solver
                .set_area_winds(&[AreaWind::new(Area::Sphere { center, radius: 2.0 }, wind)][..usize::from(is_on)]),
            5 => solver.fade(cloth, f32::from(is_on) * 0.5, 0.25),
            6 if is_on => solver.set_pins(cloth, &[]),
            6 => {
                solver.set_params(cloth, &ClothParams { damping: 2.0, random_acceleration: Vec3::ONE, ..plain_links() })
            }
            7 => solver.teleport(cloth, Transform { scale: 0.5 + dice.next(), ..desc_at(place).transform }),
            8 => solver.set_level(cloth, 1 + usize::from(is_on), 0.5),
            _ => solver.add_blast(&Blast::new(center, 1.5, 2.0)),
        }
    }
}

fn desc_at(place: usize) -> ClothDesc {
    ClothDesc { params: plain_links(), transform: Transform::from_translation(spot(place)), ..ClothDesc::default() }
}
