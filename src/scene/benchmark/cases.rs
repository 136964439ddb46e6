//! The scenes that `drapery bench` times. `docs/performance.md` describes them.

use std::path::Path;

use glam::{Mat4, Vec2, Vec3, vec3};

use crate::cook::ClothShape;
use crate::desc::{
    Bones, Chains, ClothDesc, ClothId, ClothParams, Collider, CookOptions, Environment, Fabric, Join, Model, Scope,
    SelfCollision, Shape, SkeletonId, Skin, Spring,
};
use crate::error::{Result, check_range, invalid};
use crate::mesh::{Face, Mesh, TetMesh};
use crate::scene::Scene;
use crate::scene::gallery::{add_chain, skirt_point, text_of};
use crate::scene::objects::Character;
use crate::solver::{Schedule, Solver, StepStats};
use crate::transform::Transform;

const FPS: f64 = 60.0;
/// Poses of the run that are computed ahead, so that the host's time is the solver's and not the animation's.
const POSES: usize = 216;
const AVATAR: &str = "[[cloth]]\nmesh = 'builtin:skirt'\ncharacter = 'a'\npin = { top = 0 }
    [[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'";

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
    /// The same, with each figure's skinned mesh as its collider.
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
}

/// A case, ready to step.
#[derive(Debug)]
#[non_exhaustive]
pub struct Workload {
    /// Holds it.
    pub solver: Solver,
    /// Its cloths.
    pub cloths: Vec<ClothId>,
    skeletons: Vec<SkeletonId>,
    poses: Vec<Vec<Mat4>>,
    /// Metres a frame.
    stride: Vec3,
    frame: usize,
}

fn avatar(colliders: &str) -> Result<Scene> {
    built_in(&format!("{AVATAR}\ncolliders = '{colliders}'"))
}

fn built_in(text: &str) -> Result<Scene> {
    Scene::parse(text, Path::new("benchmark")).map_err(|error| invalid("the built-in figure", error.message))
}

fn spot(index: usize) -> Vec3 {
    vec3((index % 100) as f32, 0.0, (index / 100) as f32) * 2.0
}

/// A level square from z = 0 to z = 1.
fn square(side: u32, mut nudge: impl FnMut() -> Vec2) -> Mesh {
    Mesh::patch([side; 2], |uv| {
        let inner = uv.cmpgt(Vec2::ZERO).all() && uv.cmplt(Vec2::ONE).all();
        let at = if inner { uv + nudge() / (side - 1) as f32 } else { uv };
        vec3(at.x - 0.5, 0.0, at.y)
    })
}

/// Shaken vertices, and quads cut along either diagonal.
fn irregular(seed: u32) -> (Mesh, u32) {
    let mut state = seed.wrapping_mul(0x9e37_79b9) | 1;
    let mut random = move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 / (1 << 24) as f32
    };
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
        ..Default::default()
    }
}

impl Workload {
    /// Cooks the case and adds it to a new solver.
    pub fn new(case: Case, device: &wgpu::Device, schedule: Schedule) -> Result<Self> {
        let mut solver = Solver::with_schedule(device, schedule)?;
        solver.set_environment(Environment { air_density: 0.0, ..Default::default() })?;
        let mut workload =
            Self { solver, cloths: Vec::new(), skeletons: Vec::new(), poses: Vec::new(), stride: Vec3::ZERO, frame: 0 };
        if let Case::Crowd(count)
        | Case::Mixed(count)
        | Case::Avatars(count)
        | Case::Dressed(count)
        | Case::Woven(count)
        | Case::Jostle(count)
        | Case::Bones(count)
        | Case::Solids(count)
        | Case::Neural(count)
        | Case::Skirts(count) = case
        {
            check_range("the number of cloths", count as f32, 1.0..=100_000.0)?;
        }
        match case {
            Case::Pile(side) => workload.add_pile(side)?,
            Case::Bones(count) => workload.add_bones(count as usize)?,
            Case::Solids(count) => workload.add_solids(count)?,
            Case::Neural(count) | Case::Skirts(count) => {
                let scene = built_in(text_of("neural").unwrap_or_default())?;
                let (shape, mut character) = (
                    &scene.cloths[usize::from(case == Case::Skirts(count))].shape,
                    avatar("capsules")?.characters.remove(0),
                );
                if case == Case::Neural(count) {
                    character.capsules.clear();
                }
                workload.add_runners(count as usize, &character, shape)?;
            }
            Case::Hang(side) => {
                check_range("the sheet's side", side as f32, 2.0..=2048.0)?;
                let shape = ClothShape::cook(&square(side, || Vec2::ZERO), &CookOptions::pinned(0..side))?;
                let params = ClothParams { tethers: false, sleep_speed: None, ..Default::default() };
                workload.cloths.push(workload.solver.add_cloth(&shape, &ClothDesc { params, ..Default::default() })?);
            }
            Case::Crowd(count) | Case::Jostle(count) | Case::Woven(count) => {
                let shape = ClothShape::cook(&square(45, || Vec2::ZERO), &CookOptions::pinned(0..45))?;
                let mut params = rigid(300.0);
                match case {
                    Case::Jostle(_) => params.self_collision = SelfCollision::Particles,
                    Case::Woven(_) => (params.model, params.fabric) = (Model::Woven, Fabric::COTTON),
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
            Case::Avatars(count) => workload.add_avatars(count as usize, "capsules")?,
            Case::Dressed(count) => workload.add_avatars(count as usize, "mesh")?,
        }
        Ok(workload)
    }

    fn add_sheet(&mut self, shape: &ClothShape, params: ClothParams) -> Result<ClothId> {
        let id = self.solver.add_cloth(
            shape,
            &ClothDesc { params, transform: Transform::from_translation(spot(self.cloths.len())), skin: Skin::None },
        )?;
        self.cloths.push(id);
        Ok(id)
    }

    fn add_on_capsules(&mut self, shape: &ClothShape, params: ClothParams) -> Result<()> {
        let transform = Transform::from_translation(spot(self.cloths.len()));
        let cloth = self.add_sheet(shape, params)?;
        [-0.3, -0.1, 0.1, 0.3].into_iter().try_for_each(|x| {
            let shape = Shape::Capsule { a: vec3(x, -0.3, 0.1), b: vec3(x, -0.8, 0.25), radii: [0.08, 0.05] };
            self.solver
                .add_collider(Scope::Cloth(cloth), &Collider { friction: 0.0, transform, ..Collider::new(shape) })
                .map(drop)
        })
    }

    fn add_pile(&mut self, side: u32) -> Result<()> {
        check_range("the sheet's side", side as f32, 2.0..=1024.0)?;
        for shape in [
            Shape::Sphere { center: Vec3::Y * 0.25, radius: 0.12 },
            Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y },
        ] {
            self.solver.add_collider(Scope::All, &Collider::new(shape))?;
        }
        let params = ClothParams {
            self_collision: SelfCollision::Surfaces,
            thickness: 0.001,
            frequency: Some(1200.0),
            sleep_speed: None,
            ..Default::default()
        };
        let desc =
            ClothDesc { params, transform: Transform::from_translation(vec3(0.05, 0.45, 0.02)), skin: Skin::None };
        self.cloths.push(
            self.solver
                .add_cloth(&ClothShape::cook(&Mesh::grid(Vec2::ONE, [side; 2]), &CookOptions::default())?, &desc)?,
        );
        Ok(())
    }

    fn add_solids(&mut self, count: u32) -> Result<()> {
        let floor = Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y };
        self.solver.add_collider(Scope::All, &Collider::new(floor))?;
        let cubes = (1e5 / (12.0 * count as f32)).cbrt().round().max(2.0);
        let solid = TetMesh::fill(&Mesh::cuboid(Vec3::Y * 0.35, Vec3::splat(0.5)), Some(0.5 / cubes))?;
        let shape = ClothShape::cook_solid(&solid, None, &CookOptions::default())?;
        let params = ClothParams { frequency: Some(1200.0), sleep_speed: None, ..Default::default() };
        for transform in (0..count as usize).map(spot).map(Transform::from_translation) {
            self.cloths.push(
                self.solver.add_cloth(&shape, &ClothDesc { params: params.clone(), transform, skin: Skin::None })?,
            );
        }
        Ok(())
    }

    fn add_bones(&mut self, count: usize) -> Result<()> {
        const HAIRS: usize = 23;
        let mut character = avatar("capsules")?.characters.remove(0);
        let rig = &mut character.rig;
        let skirt = Chains::new(
            (0..8).map(|chain| add_chain(rig, "skirt", 0, |down| skirt_point(chain as f32 / 8.0, down)) as u16),
        );
        let hair = Chains::new((0..HAIRS).map(|chain| {
            let way = Vec2::from_angle(4.0 * chain as f32 / HAIRS as f32 + 2.8);
            add_chain(rig, "hair", 2, |down| {
                vec3(way.x, 0.0, way.y) * (0.11 + 0.1 * down) + Vec3::Y * (1.65 - 0.3 * down)
            }) as u16
        }));
        rig.joints.push(rig.joints[1]);
        let bones = Bones {
            joints: rig.joints_at_rest(),
            chains: vec![Chains { join: Join::Closed, tip: Some(0.0), ..skirt }, Chains { tip: Some(0.0), ..hair }],
            springs: vec![Spring::new(rig.joints.len() as u16 - 1)],
            vrm: Vec::new(),
        };
        self.add_runners(count, &character, &ClothShape::cook_bones(&Mesh::default(), &bones)?)
    }

    fn add_avatars(&mut self, count: usize, colliders: &str) -> Result<()> {
        let scene = avatar(colliders)?;
        self.add_runners(count, &scene.characters[0], &scene.cloths[0].shape)
    }

    fn add_runners(&mut self, count: usize, character: &Character, shape: &ClothShape) -> Result<()> {
        self.poses = (0..POSES).map(|frame| character.joints(frame as f64 / FPS)).collect();
        self.stride = character.track.at(1.0 / FPS).translation;
        for index in 0..count {
            let skeleton = character.add_to(&mut self.solver, &self.poses[7 * index % POSES])?;
            let desc = ClothDesc {
                transform: Transform::from_translation(spot(index)),
                skin: Skin::Skeleton(skeleton),
                ..Default::default()
            };
            self.cloths.push(self.solver.add_cloth(shape, &desc)?);
            self.skeletons.push(skeleton);
        }
        Ok(())
    }

    /// Poses any figures, and records a sixtieth of a second.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<StepStats> {
        self.frame += 1;
        for (index, (&skeleton, &cloth)) in self.skeletons.iter().zip(&self.cloths).enumerate() {
            self.solver.set_joints(skeleton, &self.poses[(7 * index + self.frame) % POSES])?;
            self.solver
                .set_transform(cloth, Transform::from_translation(spot(index) + self.stride * self.frame as f32))?;
        }
        self.solver.step(encoder, FPS.recip() as f32)
    }
}
