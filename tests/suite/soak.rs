//! Random calls to the whole API, valid or not.

use fastrand::Rng;

use crate::rig::*;
use crate::solids::block;

const MOST_CLOTHS: usize = 6;

/// Handles stay in their lists for a while after they go stale.
struct Soak {
    random: Rng,
    solver: Solver,
    shapes: Vec<ClothShape>,
    cloths: Vec<ClothId>,
    skeletons: Vec<SkeletonId>,
    colliders: Vec<ColliderId>,
    far: Vec<ColliderId>,
    meshes: Vec<MeshId>,
    attachments: Vec<AttachmentId>,
    snapshots: Vec<Snapshot>,
    encoder: Option<wgpu::CommandEncoder>,
    /// Whether calls may turn on the features that take longest to compile.
    is_full: bool,
}

/// For a call that has nothing to act on.
fn none() -> Error {
    Error::Readback("there is none".into())
}

fn pick<T: Copy>(random: &mut Rng, all: &[T]) -> Result<T> {
    random.choice(all).copied().ok_or_else(none)
}

/// Keeps the live handles, and one that is stale.
fn prune<T: Copy>(all: &mut Vec<T>, is_live: impl Fn(T) -> bool) {
    let mut stale = 0;
    all.retain(|&own| {
        stale += usize::from(!is_live(own));
        is_live(own) || stale == 1
    });
}

impl Soak {
    /// Mostly from 0 to `most`.
    fn number(&mut self, most: f32) -> f32 {
        let wild = [f32::NAN, f32::INFINITY, -1e30, 1e30].get(self.random.usize(..120)).copied();
        wild.unwrap_or(self.random.f32() * most)
    }

    fn point(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.number(1.0) - 0.5))
    }

    fn transform(&mut self) -> Transform {
        let scale = if self.random.u8(..8) == 0 { 0.7 + self.number(0.6) } else { 1.0 };
        Transform::new(self.point() * 0.2, Quat::from_scaled_axis(self.point()), scale)
    }

    fn joints(&mut self) -> Vec<Mat4> {
        (0..if self.random.u8(..10) == 0 { 1 } else { 3 }).map(|_| self.transform().matrix()).collect()
    }

    fn skin(&mut self) -> Skin {
        pick(&mut self.random, &self.skeletons).ok().filter(|_| self.random.bool()).map_or(Skin::None, Skin::Skeleton)
    }

    fn params(&mut self) -> ClothParams {
        let mut params = ClothParams::default();
        (params.frequency, params.damping) = (Some(300.0 + self.number(300.0)), 1.0 + self.number(5.0));
        (params.paused, params.teleport_distance) = (self.random.u8(..6) == 0, self.random.bool().then_some(0.1));
        params.filter.mask = self.random.u32(..8).min(1);
        params.model = if self.is_full && self.random.u8(..4) == 0 { Model::Woven } else { Model::Links };
        if self.is_full && self.random.u8(..8) == 0 {
            params.self_collision = SelfCollision::Surfaces;
        }
        params
    }

    fn collider(&mut self) -> Collider {
        let shape = match (self.random.u8(..if self.is_full { 6 } else { 2 }), pick(&mut self.random, &self.meshes)) {
            (2, _) => Shape::Plane { point: Vec3::NEG_Y, normal: Vec3::Y + self.point() },
            (3, Ok(mesh)) => Shape::Mesh(mesh),
            (1, _) => Shape::Capsule { a: self.point(), b: self.point(), radii: [0.05 + self.number(0.1); 2] },
            _ => ball(self.point(), 0.05 + self.number(0.2)),
        };
        let mut collider = Collider::new(shape);
        (collider.transform, collider.reports_force) = (self.transform(), true);
        collider.space = [Space::World, Space::Cloth, Space::Joint(self.random.u16(..4))][self.random.usize(..3)];
        collider
    }

    fn edit_cloth(&mut self) -> Result<()> {
        let (cloth, other) = (pick(&mut self.random, &self.cloths)?, pick(&mut self.random, &self.cloths)?);
        let (params, skin, transform, point) = (self.params(), self.skin(), self.transform(), self.point());
        let ([vertex, second], share) = ([(); 2].map(|()| self.random.u32(..28)), self.number(1.0));
        match self.random.u8(..if self.is_full { 16 } else { 13 }) {
            0 => self.solver.remove_cloth(cloth),
            1 => self.solver.set_params(cloth, &params),
            2 => self.solver.set_skin(cloth, &skin),
            3 => self.solver.set_pins(cloth, &[0, vertex]),
            4 => self.solver.set_pin_target(cloth, vertex % 2, (share > 0.5).then_some(point)),
            5 | 6 => self.solver.teleport(cloth, transform),
            7 => self.solver.reset(cloth),
            8 => self.solver.grow_contact_lists(cloth),
            9 => self.solver.vertices(cloth).map(drop),
            10 | 11 => self.solver.set_transform(cloth, transform),
            12 => self
                .solver
                .add_attachment(&Attachment::new([cloth, other], vec![[vertex, second]]))
                .map(|id| self.attachments.push(id)),
            13 => self.solver.fade(cloth, share.round(), 0.05),
            14 => self.solver.set_collides(cloth, other, share < 0.3),
            _ => {
                let mut maps = VertexMaps::default();
                maps.max_distance = vec![share; if vertex < 20 { 0 } else { 25 }];
                self.solver.set_maps(cloth, &maps)
            }
        }
    }

    fn edit_world(&mut self) -> Result<()> {
        let (collider, joints, skin) = (self.collider(), self.joints(), self.skin());
        let (mut environment, gust) = (Environment::default(), self.point());
        environment.wind = gust * 5.0;
        let (solver, random) = (&mut self.solver, &mut self.random);
        match random.u8(..14) {
            0 if self.skeletons.len() < 4 => solver.add_skeleton(&joints).map(|id| self.skeletons.push(id)),
            1 => {
                let id = pick(random, &self.skeletons)?;
                solver.remove_skeleton(id).map(|()| self.skeletons.retain(|&own| own != id))
            }
            2 if self.colliders.len() < 5 => {
                let scopes = [
                    Ok(Scope::All),
                    pick(random, &self.cloths).map(Scope::Cloth),
                    pick(random, &self.skeletons).map(Scope::Skeleton),
                ];
                solver.add_collider(scopes[random.usize(..3)].clone()?, &collider).map(|id| self.colliders.push(id))
            }
            3 => solver.remove_collider(pick(random, &self.colliders)?),
            4 => solver.set_collider(pick(random, &self.colliders)?, &collider),
            5 => solver.teleport_collider(pick(random, &self.colliders)?, &collider),
            6 if self.meshes.len() < 3 => {
                let mesh = self.shapes[random.usize(..2)].mesh();
                solver.add_mesh(mesh, &skin).map(|id| self.meshes.push(id))
            }
            7 => {
                let id = pick(random, &self.meshes)?;
                solver.remove_mesh(id).map(|()| self.meshes.retain(|&own| own != id))
            }
            8 => solver.remove_attachment(self.attachments.pop().ok_or_else(none)?),
            9 => solver.set_environment(environment),
            10 => solver.restore(random.choice(&self.snapshots).ok_or_else(none)?),
            _ => solver.set_joints(pick(random, &self.skeletons)?, &joints),
        }
    }

    /// What a game does beyond that.
    fn play(&mut self) -> Result<()> {
        let (cloth, point, share) = (pick(&mut self.random, &self.cloths)?, self.point(), self.number(1.0));
        match self.random.u8(..12) {
            0..4 => self.solver.set_level(cloth, self.random.usize(..3), (share - 0.3).max(0.0) * 0.1),
            4 => self.solver.set_rate(cloth, share),
            5 => {
                let importance = self.cloths.iter().map(|&cloth| (cloth, self.random.f32())).skip(1);
                self.solver.spend(&Budget::new(share), &Vec::from_iter(importance)).map(drop)
            }
            6 => self.solver.add_impulse(cloth, &Impulse::at(point * 0.05, point, share)),
            7 => self.solver.add_blast(&Blast::new(point, 1.0, share)),
            8 if self.skeletons.len() < 4 => {
                let source = JointBuffer::new(&storage(bytemuck::cast_slice(&self.joints())), 0, 3);
                self.solver.add_skeleton_from(&source).map(|id| self.skeletons.push(id))
            }
            // Enough for a tree, or none.
            9 if self.far.is_empty() => (0..31).try_for_each(|number| {
                let far = Collider::new(ball(Vec3::X * (9 + number) as f32, 0.2));
                self.solver.add_collider(Scope::All, &far).map(|id| self.far.push(id))
            }),
            9 => self.far.drain(..).try_for_each(|id| self.solver.remove_collider(id)),
            10 => {
                self.read(|solver, encoder| solver.cast_rays(encoder, &[cloth], &[Ray::new(point, Vec3::Y)])).map(drop)
            }
            _ => {
                let Bounds { low, high, .. } = self.read(|solver, encoder| solver.read_bounds(encoder, &[cloth]))?[0];
                assert!((0.1..50.0).contains(&low.distance(high)), "{low} to {high}");
                Ok(())
            }
        }
    }

    fn submit(&mut self) {
        GPU.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish));
    }

    /// Records into the open encoder, submits that, and waits.
    fn read<T>(
        &mut self,
        record: impl FnOnce(&mut Solver, &mut wgpu::CommandEncoder) -> Result<Readback<T>>,
    ) -> Result<T> {
        let encoder = self.encoder.get_or_insert_with(|| GPU.device.create_command_encoder(&Default::default()));
        let readback = record(&mut self.solver, encoder)?;
        self.submit();
        Ok(readback.wait().unwrap())
    }

    fn use_gpu(&mut self) -> Result<()> {
        let (dt, cloth) = (self.number(FRAME), pick(&mut self.random, &self.cloths));
        match self.random.u8(..12) {
            0 => self.encoder = None,
            1 => self.submit(),
            2 | 3 => {
                let cloth = cloth?;
                let vertices = self.read(|solver, encoder| solver.read_vertices(encoder, &[cloth]))?.concat();
                assert!(
                    vertices.iter().all(|own| own.position.length() < 1e4 && own.normal.is_normalized()),
                    "{vertices:?}"
                );
                assert_eq!(self.read(|solver, encoder| solver.read_status(encoder, &[cloth]))?[0].recoveries, 0);
            }
            4 => {
                let collider = pick(&mut self.random, &self.colliders)?;
                let forces = self.read(|solver, encoder| solver.read_forces(encoder, &[collider]))?;
                assert!(forces[0].force.is_finite() && forces[0].torque.is_finite(), "{forces:?}");
            }
            5 => {
                let attachment = pick(&mut self.random, &self.attachments)?;
                let tensions = self.read(|solver, encoder| solver.read_tensions(encoder, attachment))?;
                assert!(tensions.into_iter().flatten().all(f32::is_finite));
            }
            6 => {
                let bytes = self.read(Solver::snapshot)?.to_bytes();
                self.snapshots.insert(0, Snapshot::from_bytes(&bytes).unwrap());
                self.snapshots.truncate(2);
            }
            _ => {
                let encoder =
                    self.encoder.get_or_insert_with(|| GPU.device.create_command_encoder(&Default::default()));
                self.solver.step(encoder, dt)?;
            }
        }
        Ok(())
    }

    fn call(&mut self) -> Result<()> {
        prune(&mut self.cloths, |cloth| self.solver.shape(cloth).is_ok());
        prune(&mut self.colliders, |collider| self.solver.collider(collider).is_ok());
        match self.random.u8(..24) {
            0 if self.cloths.len() <= MOST_CLOTHS => {
                let mut desc = ClothDesc::default();
                (desc.params, desc.transform, desc.skin) = (self.params(), self.transform(), self.skin());
                self.solver.add_cloth(self.random.choice(&self.shapes).unwrap(), &desc).map(|id| self.cloths.push(id))
            }
            0..7 => self.edit_cloth(),
            7..13 => self.edit_world(),
            13..17 => self.play(),
            _ => self.use_gpu(),
        }
    }
}

/// wgpu panics on a validation error.
#[test]
fn no_run_of_calls_panics_or_gives_nan_and_memory_comes_back() {
    let (is_full, calls) = sized((false, 2000), (true, 100_000));
    let solid = ClothShape::cook_solid(&block(Vec3::splat(0.3), [2, 2, 2]), None, &CookOptions::pinned([0])).unwrap();
    let mut soak = Soak {
        random: Rng::with_seed(17),
        solver: Solver::new(&GPU.device).unwrap(),
        shapes: [cape(5), cape(14).with_levels(&[60]).unwrap()].into_iter().chain(is_full.then_some(solid)).collect(),
        cloths: Vec::new(),
        skeletons: Vec::new(),
        colliders: Vec::new(),
        far: Vec::new(),
        meshes: Vec::new(),
        attachments: Vec::new(),
        snapshots: Vec::new(),
        encoder: None,
        is_full,
    };
    let accepted = (0..calls).filter(|_| soak.call().is_ok()).count() as f32 / calls as f32;
    assert!((0.4..0.9).contains(&accepted), "{accepted} of the calls were accepted");

    soak.submit();
    let Soak { mut solver, cloths, skeletons, colliders, far, meshes, .. } = soak;
    cloths.into_iter().for_each(|cloth| _ = solver.remove_cloth(cloth));
    colliders.into_iter().chain(far).for_each(|collider| _ = solver.remove_collider(collider));
    meshes.into_iter().for_each(|mesh| solver.remove_mesh(mesh).unwrap());
    skeletons.into_iter().for_each(|skeleton| solver.remove_skeleton(skeleton).unwrap());
    under("bytes left", solver.gpu_bytes() as f32, 65536.0);
}
