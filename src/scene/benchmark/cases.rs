//! The scenes that `drapery bench` times. `docs/performance.md` describes them.

use glam::{Vec2, Vec3, vec3};

use super::workload::{Workload, plain_links, spot};
use crate::cook::ClothShape;
use crate::desc::{ClothDesc, ClothId, ClothParams, Collider, CookOptions, Fabric, Model, Scope, SelfCollision, Shape};
use crate::error::{Result, check_range};
use crate::mesh::{Face, Mesh, TetMesh};
use crate::solver::Schedule;
use crate::transform::Transform;

const FLOOR: Shape = Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y };

const FAR_COLLIDERS: usize = 5000;

/// A benchmark scene, with its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Case {
    /// This many 45×45 cloths of one shape, each on four capsules.
    Crowd(u32),
    /// The same, each with its own irregular mesh of 200 to 2,000 vertices.
    Mixed(u32),
    /// One sheet of this many vertices a side, hung from two corners.
    Sheet(u32),
    /// This many running figures in 2,000-particle skirts.
    Avatars(u32),
    /// The same, with the model and frequency that the fabric chooses instead of links.
    AutoAvatars(u32),
    /// [`Case::Avatars`] with each figure's skinned mesh as its collider.
    Dressed(u32),
    /// [`Case::Crowd`] with self-collision between particles.
    Jostle(u32),
    /// [`Case::Crowd`] with the woven model.
    Woven(u32),
    /// A cotton sheet of this many vertices a side, hung by an edge with no tethers at the solver's own frequency.
    Hang(u32),
    /// A sheet of this many vertices a side and 1 mm thick that crumples over a ball, colliding with itself.
    Pile(u32),
    /// This many running figures of 200 joints, with a joined skirt, hair and a spring, and no mesh.
    Bones(u32),
    /// 100,000 tetrahedra, shared among this many cubes that fall on a floor, at 1,200 Hz.
    Solids(u32),
    /// This many running figures in 520-particle skirts, from the built-in network.
    Neural(u32),
    /// The same, from the solver.
    Skirts(u32),
    /// This many running figures, each in a woven shirt, skirt and coat that meet its skin, themselves and each other.
    Outfit(u32),
    /// Cloths and colliders that come and go, and features that are switched, after warming.
    Churn,
    /// This many of [`Case::Avatars`] over a square kilometre, with levels of detail under a budget.
    City(u32),
    /// [`Case::Avatars`] among 5,000 colliders of the world that are all far from them.
    Town(u32),
}

/// A level square from z = 0 to z = 1.
fn square(side: u32, mut nudge: impl FnMut() -> Vec2) -> Mesh {
    Mesh::patch([side; 2], |uv| {
        let inner = uv.cmpgt(Vec2::ZERO).all() && uv.cmplt(Vec2::ONE).all();
        let at = if inner { uv + nudge() / (side - 1) as f32 } else { uv };
        vec3(at.x - 0.5, 0.0, at.y)
    })
}

/// Random numbers that never change, so that the cases do not.
#[derive(Debug)]
pub(super) struct Dice(u32);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9) | 1)
    }

    /// From 0 to 1.
    pub fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub fn under(&mut self, count: usize) -> usize {
        (self.next() * count as f32) as usize
    }
}

/// Shaken vertices, and quads cut along either diagonal.
fn irregular(seed: u32) -> (Mesh, u32) {
    let mut dice = Dice::new(seed);
    let mut random = move || dice.next();
    let side = (225.0 + random() * 1711.0).sqrt().round() as u32;
    let mut mesh = square(side, || (Vec2::new(random(), random()) - 0.5) * 0.5);
    let cut = |face: &Face| {
        let (corners, first) = (face.corners(), usize::from(random() < 0.5));
        [[0, 1, 2], [0, 2, 3]].map(|triangle| Face::Triangle(triangle.map(|k| corners[(k + first) % 4])))
    };
    mesh.faces = mesh.faces.iter().flat_map(cut).collect();
    (mesh, side)
}

fn rigid(frequency: f32) -> ClothParams {
    ClothParams {
        fabric: Fabric::new(Fabric::COTTON.density, f32::INFINITY, f32::INFINITY, f32::INFINITY),
        frequency: Some(frequency),
        thickness: 0.0,
        virtual_particles: false,
        continuous_collision: false,
        sleep_speed: None,
        ..plain_links()
    }
}

impl Workload {
    /// Cooks the case and adds it to a new solver.
    pub fn new(case: Case, device: &wgpu::Device, schedule: Schedule) -> Result<Self> {
        let mut workload = Self::empty(device, schedule)?;
        if let Case::Crowd(count)
        | Case::Mixed(count)
        | Case::Avatars(count)
        | Case::AutoAvatars(count)
        | Case::Dressed(count)
        | Case::Woven(count)
        | Case::Jostle(count)
        | Case::Bones(count)
        | Case::Solids(count)
        | Case::Neural(count)
        | Case::Outfit(count)
        | Case::City(count)
        | Case::Town(count)
        | Case::Skirts(count) = case
        {
            check_range("the number of cloths", count as f32, 1.0..=100_000.0)?;
        }
        match case {
            Case::Pile(side) => workload.add_pile(side)?,
            Case::Bones(count) => workload.add_bones(count as usize)?,
            Case::Solids(count) => workload.add_solids(count)?,
            Case::Neural(count) => workload.add_coarse_skirts(count as usize, true)?,
            Case::Skirts(count) => workload.add_coarse_skirts(count as usize, false)?,
            Case::Outfit(count) => workload.add_outfits(count as usize)?,
            Case::Churn => workload.add_churn()?,
            Case::City(count) => workload.add_city(device, count as usize)?,
            Case::Town(count) => {
                workload.add_far_colliders()?;
                workload.add_avatars(count as usize, "capsules", Model::Links)?;
            }
            Case::Hang(side) => {
                check_range("the sheet's side", side as f32, 2.0..=2048.0)?;
                let shape = ClothShape::cook(&square(side, || Vec2::ZERO), &CookOptions::pinned(0..side))?;
                let params = ClothParams { tethers: false, sleep_speed: None, ..plain_links() };
                workload.cloths.push(workload.solver.add_cloth(&shape, &ClothDesc { params, ..Default::default() })?);
            }
            Case::Crowd(count) | Case::Jostle(count) | Case::Woven(count) => {
                let shape = ClothShape::cook(&square(45, || Vec2::ZERO), &CookOptions::pinned(0..45))?;
                let mut params = rigid(300.0);
                match case {
                    Case::Jostle(_) => params.self_collision = SelfCollision::Particles,
                    Case::Woven(_) => {
                        (params.model, params.fabric) =
                            (Model::Woven, Fabric { bending_viscosity: 0.0, ..Fabric::COTTON })
                    }
                    _ => {}
                }
                (0..count).try_for_each(|_| workload.add_on_capsules(&shape, params.clone()))?;
            }
            Case::Mixed(count) => {
                for (mesh, side) in (0..count).map(irregular) {
                    workload.add_on_capsules(&ClothShape::cook(&mesh, &CookOptions::pinned(0..side))?, rigid(300.0))?;
                }
            }
            Case::Sheet(side) => {
                check_range("the sheet's side", side as f32, 2.0..=2048.0)?;
                workload.add_sheet(
                    &ClothShape::cook(&square(side, || Vec2::ZERO), &CookOptions::pinned([0, side - 1]))?,
                    rigid(1200.0),
                )?;
            }
            Case::Avatars(count) => workload.add_avatars(count as usize, "capsules", Model::Links)?,
            Case::AutoAvatars(count) => workload.add_avatars(count as usize, "capsules", Model::Auto)?,
            Case::Dressed(count) => workload.add_avatars(count as usize, "mesh", Model::Links)?,
        }
        workload.compiled_at_start = workload.solver.pipelines().compiled();
        Ok(workload)
    }

    /// Over a square kilometre, but for the figures' way.
    fn add_far_colliders(&mut self) -> Result<()> {
        let mut dice = Dice::new(2);
        (0..FAR_COLLIDERS).try_for_each(|number| {
            let center = vec3(-10.0 - 1000.0 * dice.next(), 0.5, 1000.0 * dice.next() - 500.0);
            let shapes = [
                Shape::Sphere { center, radius: 0.5 },
                Shape::Capsule { a: center, b: center + Vec3::Y * 3.0, radii: [0.2; 2] },
                Shape::Box { center, size: Vec3::ONE },
            ];
            self.solver.add_collider(Scope::All, &Collider::new(shapes[number % shapes.len()])).map(drop)
        })
    }

    fn add_sheet(&mut self, shape: &ClothShape, params: ClothParams) -> Result<ClothId> {
        let id = self.solver.add_cloth(
            shape,
            &ClothDesc {
                params,
                transform: Transform::from_translation(spot(self.cloths.len())),
                ..Default::default()
            },
        )?;
        self.cloths.push(id);
        Ok(id)
    }

    fn add_on_capsules(&mut self, shape: &ClothShape, params: ClothParams) -> Result<()> {
        let transform = Transform::from_translation(spot(self.cloths.len()));
        let cloth = self.add_sheet(shape, params)?;
        let capsule = |x: f32| Shape::Capsule { a: vec3(x, -0.3, 0.1), b: vec3(x, -0.8, 0.25), radii: [0.08, 0.05] };
        self.obstacles.own =
            [-0.3, -0.1, 0.1, 0.3].map(|x| Collider { friction: 0.0, ..Collider::new(capsule(x)) }).into();
        let mut placed = self.obstacles.own.iter().map(|&collider| Collider { transform, ..collider });
        placed.try_for_each(|collider| self.solver.add_collider(Scope::Cloth(cloth), &collider).map(drop))
    }

    fn add_shared(&mut self, shape: Shape) -> Result<()> {
        self.obstacles.shared.push(Collider::new(shape));
        self.solver.add_collider(Scope::All, &Collider::new(shape)).map(drop)
    }

    fn add_pile(&mut self, side: u32) -> Result<()> {
        check_range("the sheet's side", side as f32, 2.0..=1024.0)?;
        self.add_shared(Shape::Sphere { center: Vec3::Y * 0.25, radius: 0.12 })?;
        self.add_shared(FLOOR)?;
        let params = ClothParams {
            self_collision: SelfCollision::Surfaces,
            thickness: 0.001,
            frequency: Some(1200.0),
            sleep_speed: None,
            ..plain_links()
        };
        let desc =
            ClothDesc { params, transform: Transform::from_translation(vec3(0.05, 0.45, 0.02)), ..Default::default() };
        self.cloths.push(
            self.solver
                .add_cloth(&ClothShape::cook(&Mesh::grid(Vec2::ONE, [side; 2]), &CookOptions::default())?, &desc)?,
        );
        Ok(())
    }

    fn add_solids(&mut self, count: u32) -> Result<()> {
        self.add_shared(FLOOR)?;
        let cubes = (1e5 / (12.0 * count as f32)).cbrt().round().max(2.0);
        let solid = TetMesh::fill(&Mesh::cuboid(Vec3::Y * 0.35, Vec3::splat(0.5)), Some(0.5 / cubes))?;
        let shape = ClothShape::cook_solid(&solid, None, &CookOptions::default())?;
        let params = ClothParams { frequency: Some(1200.0), sleep_speed: None, ..plain_links() };
        for transform in (0..count as usize).map(spot).map(Transform::from_translation) {
            self.cloths.push(
                self.solver
                    .add_cloth(&shape, &ClothDesc { params: params.clone(), transform, ..Default::default() })?,
            );
        }
        Ok(())
    }
}
