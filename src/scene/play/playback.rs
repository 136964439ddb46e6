//! A scene running in a solver.

use glam::{Mat4, Vec3};

use super::bodies::Bodies;
use super::buried_pins::BuriedPin;
use super::bystanders::Bystander;
use super::crowd::Squad;
use super::pace::Pace;
use super::timeline::capsule_between;
use crate::desc::{ClothDesc, ClothId, Collider, ColliderId, Scope, Shape, SkeletonId, Skin, Space};
use crate::error::{Result, check_range, invalid};
use crate::formats::FileError;
use crate::mesh::Vertex;
use crate::scene::Scene;
use crate::scene::edit::Section;
use crate::scene::file::{Owner, SceneShape, Setting};
use crate::scene::gpu::largest_device;
use crate::solver::{Pipelines, Preview, Solver, StepStats};
use crate::transform::Transform;

/// A scene, a solver that holds its objects, and a clock.
#[derive(Debug)]
pub struct Playback {
    scene: Scene,
    solver: Solver,
    cloths: Vec<ClothId>,
    skeletons: Vec<SkeletonId>,
    /// For each character.
    bones: Vec<Option<ClothId>>,
    /// With each one's place in the scene.
    colliders: Vec<(usize, ColliderId)>,
    bodies: Bodies,
    /// For each character.
    bystanders: Vec<Bystander>,
    pub(super) squads: Vec<Squad>,
    preview: Preview,
    pace: Pace,
    /// For each cloth, the height at which the ground stops it; and its pins that start in its wearer.
    floors: Vec<Option<f32>>,
    buried_pins: Vec<Vec<BuriedPin>>,
    /// Seconds: of the pose that is shown, and at the end of the last step.
    time: f64,
    solved: f64,
}

/// Seconds. Frame times are sums, and may miss a step's end by rounding.
const SLACK: f64 = 1e-6;

impl Playback {
    /// Seconds. A scene takes steps of this length, whatever its `fps`, and shorter ones to stop at its keys.
    pub const STEP: f64 = 1.0 / 60.0;

    /// Puts the scene's objects in a new solver, at time 0. Patterns are sewn first and the pre-roll is run, which
    /// submits work and waits for it.
    pub fn new(scene: Scene, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, FileError> {
        Self::with_progress(scene, device, queue, |_, _| {})
    }

    /// As [`new`](Self::new). After each step of the pre-roll, `progress` is told how many are done, and of how many.
    pub fn with_progress(
        scene: Scene,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        progress: impl FnMut(u32, u32),
    ) -> Result<Self, FileError> {
        pollster::block_on(Self::start(scene, device, queue, progress))
    }

    /// As [`with_progress`](Self::with_progress), in a form that a browser can await. Dropping it stops the work.
    pub async fn start(
        scene: Scene,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        progress: impl FnMut(u32, u32),
    ) -> Result<Self, FileError> {
        Self::start_sharing(scene, &Pipelines::new(device, None), queue, progress).await
    }

    /// The same, with pipelines that others may have compiled.
    pub(crate) async fn start_sharing(
        scene: Scene,
        pipelines: &Pipelines,
        queue: &wgpu::Queue,
        mut progress: impl FnMut(u32, u32),
    ) -> Result<Self, FileError> {
        let device = pipelines.device();
        let mut playback = Self::with_solver(scene.sewn(device, queue).await?, Solver::with_pipelines(pipelines))?;
        let steps = (-playback.scene.start / Self::STEP).round() as u32;
        for done in 1..=steps {
            let mut encoder = device.create_command_encoder(&Default::default());
            let rolled = playback.preroll_step(&mut encoder);
            let status = rolled.and_then(|()| playback.solver.read_status(&mut encoder, &playback.cloths));
            queue.submit([encoder.finish()]);
            async { status?.arrival().await }.await.map_err(|error| FileError::new(&playback.scene.path, error))?;
            progress(done, steps);
        }
        Ok(playback)
    }

    fn preroll_step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let end = ((self.solved / Self::STEP).round() + 1.0) * Self::STEP;
        self.direct(self.solved, end)?;
        self.pose(end)?;
        self.solver.step(encoder, Self::STEP as f32)?;
        for (object, id) in self.handles_and_copies().into_iter().filter(|_| end == 0.0) {
            let params = self.scene.params(object, 0.0);
            self.solver.set_params(id, &params)?;
            self.solver.add_velocity(id, self.scene.starting_pace(object, &params))?;
        }
        Ok(())
    }

    /// Refuses what [`new`](Self::new) would on this device, or with none on the largest. It compiles no shader and sews
    /// no pattern. Gives the scene with the warnings that it would have.
    pub fn check(scene: Scene, device: Option<&wgpu::Device>) -> Result<Scene, FileError> {
        let puppet = Self::puppet(scene, device)?;
        puppet.check_crowding().map_err(|error| FileError::new(&puppet.scene.path, error))?;
        Ok(puppet.scene)
    }

    /// One that is never stepped. It still knows where everything but cloth is at any time.
    pub(crate) fn puppet(scene: Scene, device: Option<&wgpu::Device>) -> Result<Self, FileError> {
        let device = device.cloned().map_or_else(largest_device, Ok);
        Self::with_solver(scene, device.and_then(|device| Solver::new(&device)).map(Solver::without_pipelines))
    }

    /// Moves a puppet's clock.
    #[cfg(feature = "window")]
    pub(crate) fn show_time(&mut self, time: f64) {
        self.time = time;
    }

    fn with_solver(scene: Scene, solver: Result<Solver>) -> Result<Self, FileError> {
        let (path, start) = (scene.path.clone(), scene.start);
        let refuse = |error| FileError::new(&path, error);
        let mut playback = Self {
            floors: (0..scene.cloths.len()).map(|cloth| scene.floor_for(cloth)).collect(),
            buried_pins: (0..scene.cloths.len()).map(|cloth| scene.buried_pins(cloth)).collect(),
            scene,
            solver: solver.map_err(refuse)?,
            cloths: Vec::new(),
            skeletons: Vec::new(),
            bones: Vec::new(),
            colliders: Vec::new(),
            bodies: Bodies::default(),
            bystanders: Vec::new(),
            squads: Vec::new(),
            preview: Preview::default(),
            pace: Pace::default(),
            time: 0.0,
            solved: start,
        };
        playback.populate().map(|()| playback).map_err(refuse)
    }

    /// Colliders come before the cloths where they can, so that each cloth's pipelines are compiled once.
    fn populate(&mut self) -> Result<()> {
        self.scene.direct_air(&mut self.solver, 0.0)?;
        for character in &self.scene.characters {
            let (skeleton, colliders) = character.add_to(&mut self.solver, &character.posture(self.scene.start))?;
            self.skeletons.push(skeleton);
            self.bystanders.push(Bystander::new(colliders));
        }
        self.bodies = Bodies::add(&self.scene, &mut self.solver)?;
        self.add_colliders(false)?;
        self.cloths = self.scene.add_cloths(&mut self.solver, &self.skeletons, &self.bodies.wraps)?;
        self.scene.add_bystanders(&mut self.solver, &self.cloths, &mut self.bystanders)?;
        for ((character, &skeleton), object) in
            self.scene.characters.iter().zip(&self.skeletons).zip(self.cloths.len()..)
        {
            let desc = ClothDesc {
                params: self.scene.params(object, self.scene.start),
                transform: character.track.at(0.0),
                skin: Skin::Skeleton(skeleton),
                level: 0,
            };
            self.bones.push(character.bones.as_ref().map(|shape| self.solver.add_cloth(shape, &desc)).transpose()?);
        }
        for (cloth, &id) in self.scene.cloths.iter().zip(&self.cloths) {
            let swung = |&wearer: &usize| self.scene.characters[wearer].has_swinging_joints_in(cloth.shape.mesh());
            if let Some(wearer) = cloth.character.filter(swung).filter(|_| cloth.shape.network.is_none()) {
                self.solver.follow_bones(id, self.bones[wearer])?;
            }
        }
        for attachment in &self.scene.attachments {
            self.solver.add_attachment(&attachment.between(&self.cloths))?;
        }
        self.add_colliders(true)?;
        for (&id, floor) in self.cloths.iter().zip(&self.floors) {
            floor.map_or(Ok(()), |height| self.solver.add_floor(id, height))?;
        }
        self.squads = self.scene.add_crowds(&mut self.solver, &self.floors)?;
        for (object, id) in self.handles() {
            self.scene.settings.keyed_params[object].values().try_for_each(|own| self.solver.check_params(id, own))?;
        }
        self.direct(self.scene.start, self.scene.start)
    }

    pub(super) fn floor_of(&self, cloth: usize) -> Option<f32> {
        self.floors[cloth]
    }

    fn add_colliders(&mut self, private: bool) -> Result<()> {
        for (index, source) in self.scene.settings.colliders.iter().enumerate() {
            let scope = match source.owner {
                Owner::World if !private => Scope::All,
                Owner::Character(character, _) if !private => Scope::Skeleton(self.skeletons[character]),
                Owner::Cloth(cloth) if private => Scope::Cloth(self.cloths[cloth]),
                _ => continue,
            };
            self.colliders.push((index, self.solver.add_collider(scope, &self.collider(index, 0.0)?)?));
        }
        Ok(())
    }

    pub(super) fn mesh_shape(&self, collider: usize) -> Shape {
        Shape::Mesh(self.bodies.meshes[&collider])
    }

    fn collider(&self, index: usize, time: f64) -> Result<Collider> {
        let shape = match self.scene.settings.colliders[index].shape {
            SceneShape::Primitive(shape) => shape,
            SceneShape::Mesh => self.mesh_shape(index),
            SceneShape::Pair(spheres) => {
                let [Some(a), Some(b)] = spheres.map(|sphere| self.colliders.iter().find(|known| known.0 == sphere))
                else {
                    return Err(invalid("a sphere pair", "needs both its spheres on the same cloth or character"));
                };
                Shape::SpherePair(a.1, b.1)
            }
        };
        Ok(self.scene.collider(index, shape, time))
    }

    /// The scene, with its edits.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The solver.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    /// The solver, for reading back and for changes that are not part of the scene.
    pub fn solver_mut(&mut self) -> &mut Solver {
        &mut self.solver
    }

    /// The handle of one of the [`objects`](Scene::objects), if the solver writes its vertices: a cloth, a solid, a
    /// rope, or a character with bones or springs.
    pub fn handle(&self, object: usize) -> Option<ClothId> {
        self.cloths.get(object).copied().or_else(|| *self.bones.get(object - self.cloths.len())?)
    }

    fn handles(&self) -> Vec<(usize, ClothId)> {
        (0..self.cloths.len() + self.bones.len()).filter_map(|object| Some((object, self.handle(object)?))).collect()
    }

    /// All that the solver writes vertices for, each with the object that it is or that it copies.
    pub(crate) fn handles_and_copies(&self) -> Vec<(usize, ClothId)> {
        let copies = self.squads.iter().flat_map(|squad| &squad.members).flat_map(|member| &member.cloths);
        self.handles().into_iter().chain(copies.copied()).collect()
    }

    /// The handles of the scene's cloths, solids and ropes.
    pub fn cloths(&self) -> &[ClothId] {
        &self.cloths
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Records the next `dt` seconds. The steps do not depend on it: a time between two of them is shown by a shorter
    /// one that is then taken back. `queries` time the last.
    pub fn advance(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        dt: f64,
        queries: Option<&wgpu::QuerySet>,
    ) -> Result<StepStats> {
        check_range("the step's time", dt as f32, 0.0..=60.0)?;
        while self.solved < 0.0 {
            self.preroll_step(encoder)?;
        }
        let mut total = StepStats::default();
        let mut step = |solver: &mut Solver, encoder: &mut wgpu::CommandEncoder, seconds: f64| {
            let stats = match queries {
                Some(queries) => solver.step_timed(encoder, seconds as f32, queries)?,
                None => solver.step(encoder, seconds as f32)?,
            };
            (total.dispatches, total.substeps) = (total.dispatches + stats.dispatches, total.substeps + stats.substeps);
            total.uploaded_bytes += stats.uploaded_bytes;
            Ok(())
        };
        if dt == 0.0 {
            self.pose(self.solved)?;
            return step(&mut self.solver, encoder, 0.0).map(|()| total);
        }
        self.time += dt;
        while self.time - self.solved > SLACK {
            let (start, end) = (self.solved, self.scene.step_end(self.solved));
            self.direct(start, end)?;
            if end > self.time + SLACK {
                let saved = self.preview.open(&mut self.solver, encoder)?;
                let shown = self.place(self.time).and_then(|()| step(&mut self.solver, encoder, self.time - start));
                self.preview.close(&mut self.solver, encoder, saved);
                return shown.map(|()| total);
            }
            self.solver.set_least_haste(self.pace.advance(&self.scene, start, end));
            self.pose(end)?;
            step(&mut self.solver, encoder, end - start)?;
        }
        self.time = self.solved;
        Ok(total)
    }

    /// Makes the edits that the step between two times needs. What is keyed has its value from the middle of that.
    fn direct(&mut self, start: f64, end: f64) -> Result<()> {
        let middle = start.midpoint(end);
        self.scene.direct_air(&mut self.solver, middle)?;
        for object in self.handles_and_copies() {
            self.scene.direct_object(&mut self.solver, object, middle)?;
            self.scene.direct_pins(&mut self.solver, object, [start, end])?;
        }
        Ok(())
    }

    /// Tells the solver how everything is to be at the end of the next step.
    fn pose(&mut self, time: f64) -> Result<()> {
        self.place(time)?;
        let before = std::mem::replace(&mut self.solved, time);
        for (cloth, &id) in self.scene.cloths.iter().zip(&self.cloths) {
            if let Some(weight) = cloth
                .weight_at(time)
                .filter(|&weight| before == self.scene.start || Some(weight) != cloth.weight_at(before))
            {
                self.solver.fade(id, weight, 0.0)?;
            }
        }
        Ok(())
    }

    /// The part of that which only moves things.
    fn place(&mut self, time: f64) -> Result<()> {
        let (scene, before) = (&self.scene, self.solved);
        for ((character, &skeleton), bystander) in
            scene.characters.iter().zip(&self.skeletons).zip(&mut self.bystanders)
        {
            let (posture, track) = (character.posture(time), &character.track);
            self.solver.set_posture(skeleton, &posture)?;
            let is_cut = character.playing.top_speed(&character.rig, before, time).is_none();
            if is_cut {
                self.solver.leap(skeleton.0)?;
            }
            if let Some(jump) = track.jump(before, time).or(is_cut.then(Transform::default)) {
                let joints = character.posture(if is_cut { time } else { before }).joints;
                bystander.place(&mut self.solver, jump * track.at(before), &joints, Solver::teleport_collider)?;
            }
            let put = if is_cut { Solver::teleport_collider } else { Solver::set_collider };
            bystander.morph(&mut self.solver, character, &posture.weights, put)?;
            bystander.place(&mut self.solver, track.at(time), &posture.joints, Solver::set_collider)?;
        }
        self.bodies.pose(scene, &mut self.solver, [before, time])?;
        self.squads.iter().try_for_each(|squad| squad.place(scene, &mut self.solver, [before, time]))?;
        for (index, id) in self.handles() {
            if let Some(jump) = scene.track(index).jump(before, time) {
                self.solver.teleport(id, jump * scene.transform(index, before))?;
            }
            self.solver.set_transform(id, scene.transform(index, time))?;
            scene.move_pins(&mut self.solver, (index, id), time)?;
        }
        for (cloth, pins) in self.cloths.iter().copied().enumerate().zip(&self.buried_pins) {
            scene.move_buried_pins(&mut self.solver, cloth, pins, time)?;
        }
        for &(index, id) in &self.colliders {
            let source = &scene.settings.colliders[index];
            let (mut collider, track) = (self.collider(index, time)?, &source.track);
            (collider.friction, collider.static_friction) = source.friction_at(before.midpoint(time));
            if let Some(jump) = track.jump(before, time) {
                self.solver.teleport_collider(id, &Collider { transform: jump * track.at(before), ..collider })?;
            }
            self.solver.set_collider(id, &collider)?;
        }
        Ok(())
    }

    /// Goes back to time 0. The next [`advance`](Self::advance) records the pre-roll again.
    pub fn restart(&mut self) -> Result<()> {
        (self.time, self.solved, self.pace) = (0.0, self.scene.start, Pace::default());
        for (object, id) in self.handles_and_copies().into_iter().filter(|_| self.scene.start < 0.0) {
            self.solver.set_params(id, &self.scene.params(object, self.scene.start))?;
        }
        self.pose(self.scene.start)?;
        for (sets, &id) in self.scene.settings.pins.iter().zip(&self.cloths) {
            (0..sets.len() as u32).try_for_each(|set| self.solver.let_go(id, set))?;
        }
        self.direct(self.scene.start, self.scene.start)?;
        for &(index, id) in &self.colliders {
            self.solver.teleport_collider(id, &self.collider(index, 0.0)?)?;
        }
        for (character, bystander) in self.scene.characters.iter().zip(&mut self.bystanders) {
            let (posture, put) = (character.posture(self.scene.start), Solver::teleport_collider);
            bystander.morph(&mut self.solver, character, &posture.weights, put)?;
            bystander.place(&mut self.solver, character.track.at(0.0), &posture.joints, put)?;
        }
        self.skeletons
            .iter()
            .copied()
            .chain(self.bodies.skeletons())
            .chain(self.squads.iter().map(|squad| squad.skeleton))
            .try_for_each(|skeleton| self.solver.jump_skeleton(skeleton))?;
        self.handles_and_copies().into_iter().try_for_each(|(_, id)| self.solver.reset(id))
    }

    /// Changes a key of the running scene: one of its [`knobs`](Scene::knobs), a cloth's `fabric`, `pin` or
    /// `max_distance`, or a key of a collider, the fog or the camera. A refused value changes nothing.
    pub fn set(&mut self, section: Section, key: &str, setting: &Setting) -> Result<(), FileError> {
        let scene = self.scene.with(section, key, setting)?;
        self.adopt(scene, section, key)
    }

    /// Goes on with the scene that changing a key gave.
    pub(crate) fn adopt(&mut self, scene: Scene, section: Section, key: &str) -> Result<(), FileError> {
        let object = match section {
            Section::Cloth(index) | Section::Fabric(index) | Section::Fiber(index) => Some(index),
            Section::Dynamics(index) => Some(self.cloths.len() + index),
            _ => None,
        };
        let mut changed = self.handles_and_copies().into_iter().filter(|own| Some(own.0) == object);
        let applied = match object {
            Some(object) if Scene::moves_anchors(key) => {
                changed.try_for_each(|(_, id)| self.solver.set_anchors(id, scene.cloths[object].shape.clone()))
            }
            Some(object) => {
                changed.try_for_each(|(_, id)| self.solver.set_params(id, &scene.params(object, self.solved)))
            }
            None => scene.direct_air(&mut self.solver, self.solved),
        };
        applied.map_err(|error| FileError::new(&scene.path, error))?;
        self.scene = scene;
        Ok(())
    }

    /// The vertices of a character or mesh collider now, by its place in [`Scene::objects`]. `None` for one that has a
    /// [`handle`](Self::handle).
    pub fn posed_vertices(&self, object: usize) -> Option<Vec<Vertex>> {
        let index = object.checked_sub(self.cloths.len()).filter(|_| self.handle(object).is_none())?;
        if let Some(character) = self.scene.characters.get(index) {
            return Some(character.skinned(&character.file.mesh, &character.file.mesh.shading_normals(), self.time));
        }
        let mesh_collider = self.scene.mesh_colliders.get(index - self.scene.characters.len())?;
        Some(mesh_collider.posed(self.world_colliders()[mesh_collider.collider].1, self.time))
    }

    /// Every collider now, as a shape and the matrix that puts it in the world: the scene's in file order, then those
    /// that were fitted to characters.
    pub fn world_colliders(&self) -> Vec<(Shape, Mat4)> {
        let scene = &self.scene;
        let poses: Vec<_> =
            scene.characters.iter().map(|each| (each.track.at(self.time).matrix(), each.posture(self.time))).collect();
        let placed = |collider: &Collider, wearer: Option<usize>| {
            let joint = |joints: &[Mat4]| {
                if let Space::Joint(joint) = collider.space { joints[usize::from(joint)] } else { Mat4::IDENTITY }
            };
            (
                collider.shape,
                wearer.map_or(Mat4::IDENTITY, |wearer| poses[wearer].0 * joint(&poses[wearer].1.joints))
                    * collider.transform.matrix(),
            )
        };
        let mut all: Vec<(Shape, Mat4)> = Vec::new();
        for (index, source) in scene.settings.colliders.iter().enumerate() {
            let wearer = if let Owner::Character(wearer, _) = source.owner { Some(wearer) } else { None };
            let place = |shape| placed(&scene.collider(index, shape, self.time), wearer);
            all.push(match source.shape {
                SceneShape::Primitive(shape) => place(shape),
                SceneShape::Mesh => place(self.mesh_shape(index)),
                SceneShape::Pair(spheres) => capsule_between(spheres.map(|sphere| all[sphere])),
            });
        }
        for (wearer, character) in scene.characters.iter().enumerate() {
            all.extend(
                character
                    .morphed_capsules(&poses[wearer].1.weights)
                    .iter()
                    .map(|capsule| placed(capsule, Some(wearer))),
            );
        }
        all
    }

    /// The `translate` of a collider that can be dragged: one in the world that is not a pair.
    pub fn collider_translation(&self, index: usize) -> Option<Vec3> {
        let source =
            self.scene.settings.colliders.get(index).filter(|source| !matches!(source.shape, SceneShape::Pair(_)))?;
        (!matches!(source.owner, Owner::Character(..))).then_some(source.translate)
    }
}
