//! A solver whose objects go by numbers. `package/index.ts` wraps those in classes.

mod describe;
mod fields;

use std::collections::HashMap;

use drapery::{ClothDesc, ClothId, ClothShape, Collider, ColliderId, Scope, Shape, SkeletonId, Skin, Solver, wgpu};
use js_sys::{Float32Array, Promise};
use wasm_bindgen::prelude::*;

use self::fields::Field;
use crate::Result;

/// The objects of one kind.
struct Handles<T> {
    kind: &'static str,
    all: HashMap<u32, T>,
    next: u32,
}

impl<T: Copy> Handles<T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, all: HashMap::new(), next: 0 }
    }

    fn add(&mut self, id: T) -> u32 {
        self.next += 1;
        self.all.insert(self.next, id);
        self.next
    }

    fn get(&self, number: u32) -> Result<T> {
        self.all.get(&number).copied().ok_or_else(|| JsError::new(&format!("this {} was removed", self.kind)))
    }
}

#[wasm_bindgen]
pub struct Engine {
    device: wgpu::Device,
    queue: wgpu::Queue,
    solver: Solver,
    cloths: Handles<ClothId>,
    colliders: Handles<ColliderId>,
    skeletons: Handles<SkeletonId>,
    /// Of the cloths that were asked for one. The solver's own buffers are shared, and are replaced as they grow.
    vertex_buffers: HashMap<ClothId, wgpu::Buffer>,
}

impl Engine {
    fn submit<T>(&mut self, record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<T>) -> Result<T> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let outcome = record(self, &mut encoder);
        self.queue.submit([encoder.finish()]);
        outcome
    }

    /// Steps, and copies the vertices of these cloths into their own buffers.
    fn step_and_fill(&mut self, seconds: f32, cloths: Vec<ClothId>) -> Result<()> {
        self.submit(|engine, encoder| {
            engine.solver.step(encoder, seconds)?;
            for cloth in cloths {
                let (own, buffer) = (engine.solver.vertices(cloth)?, &engine.vertex_buffers[&cloth]);
                encoder.copy_buffer_to_buffer(own.buffer(), own.offset(), buffer, 0, buffer.size());
            }
            Ok(())
        })
    }

    fn skin(&self, skeleton: Option<u32>) -> Result<Skin> {
        skeleton.map_or(Ok(Skin::None), |number| self.skeletons.get(number).map(Skin::Skeleton))
    }

    fn release(&mut self, shape: Shape) -> drapery::Result<()> {
        if let Shape::Mesh(mesh) = shape { self.solver.remove_mesh(mesh) } else { Ok(()) }
    }
}

#[wasm_bindgen]
impl Engine {
    pub async fn open() -> Result<Engine> {
        let adapter = crate::find_adapter(&crate::instance()).await?;
        // A renderer that shares the device may want them.
        let (required_features, required_limits) =
            (adapter.features() & wgpu::Features::all_webgpu_mask(), Solver::limits(&adapter));
        let request = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = adapter.request_device(&request).await?;
        let (cloths, colliders, skeletons) =
            (Handles::new("cloth"), Handles::new("collider"), Handles::new("skeleton"));
        let solver = Solver::new(&device)?;
        Ok(Self { device, queue, solver, cloths, colliders, skeletons, vertex_buffers: HashMap::new() })
    }

    #[wasm_bindgen(unchecked_return_type = "GPUDevice")]
    pub fn device(&self) -> JsValue {
        self.device.as_webgpu().map(JsValue::from).unwrap_or_default()
    }

    pub fn set_environment(&mut self, changes: JsValue) -> Result<()> {
        let environment = describe::environment(&Field::new("environment", changes), self.solver.environment())?;
        Ok(self.solver.set_environment(environment)?)
    }

    pub fn step(&mut self, seconds: JsValue) -> Result<()> {
        let seconds = Field::new("seconds", seconds).number()?;
        self.step_and_fill(seconds, Vec::from_iter(self.vertex_buffers.keys().copied()))
    }

    pub fn add_cloth(&mut self, options: JsValue, skeleton: Option<u32>) -> Result<u32> {
        let options = Field::new("cloth", options);
        options.allow(&[
            "positions",
            "indices",
            "uvs",
            "skin",
            "pins",
            "maxDistance",
            "backstop",
            "proxy",
            "matrix",
            "params",
        ])?;
        let mut desc = ClothDesc::default();
        desc.params =
            options.get("params").optional(|own| describe::params(own, Default::default()))?.unwrap_or_default();
        desc.transform = options.get("matrix").optional(Field::transform)?.unwrap_or_default();
        desc.skin = self.skin(skeleton)?;
        let shape = options.blame(ClothShape::cook(&describe::mesh(&options)?, &describe::cook_options(&options)?))?;
        Ok(self.cloths.add(options.blame(self.solver.add_cloth(&shape, &desc))?))
    }

    pub fn vertex_count(&self, cloth: u32) -> Result<usize> {
        Ok(self.solver.shape(self.cloths.get(cloth)?)?.mesh().positions.len())
    }

    pub fn indices(&self, cloth: u32) -> Result<Vec<u32>> {
        Ok(self.solver.shape(self.cloths.get(cloth)?)?.mesh().triangles().into_flattened())
    }

    pub fn set_params(&mut self, cloth: u32, changes: JsValue) -> Result<()> {
        let id = self.cloths.get(cloth)?;
        let params = describe::params(&Field::new("params", changes), self.solver.params(id)?.clone())?;
        Ok(self.solver.set_params(id, &params)?)
    }

    pub fn set_cloth_matrix(&mut self, cloth: u32, matrix: JsValue, jumps: bool) -> Result<()> {
        let put = if jumps { Solver::teleport } else { Solver::set_transform };
        Ok(put(&mut self.solver, self.cloths.get(cloth)?, Field::new("matrix", matrix).transform()?)?)
    }

    pub fn set_pins(&mut self, cloth: u32, pins: JsValue) -> Result<()> {
        Ok(self.solver.set_pins(self.cloths.get(cloth)?, Field::new("pins", pins).indices::<1>()?.as_flattened())?)
    }

    pub fn set_pin_target(&mut self, cloth: u32, vertex: JsValue, target: JsValue) -> Result<()> {
        let (vertex, target) =
            (Field::new("vertex", vertex).index()?, Field::new("target", target).optional(Field::vector)?);
        Ok(self.solver.set_pin_target(self.cloths.get(cloth)?, vertex, target)?)
    }

    pub fn set_collides(&mut self, cloth: u32, other: u32, collides: bool) -> Result<()> {
        Ok(self.solver.set_collides(self.cloths.get(cloth)?, self.cloths.get(other)?, collides)?)
    }

    pub fn reset(&mut self, cloth: u32) -> Result<()> {
        Ok(self.solver.reset(self.cloths.get(cloth)?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "GPUBuffer")]
    pub fn vertex_buffer(&mut self, cloth: u32) -> Result<JsValue> {
        use wgpu::BufferUsages as Usage;
        let id = self.cloths.get(cloth)?;
        if !self.vertex_buffers.contains_key(&id) {
            let size = (self.vertex_count(cloth)? * size_of::<drapery::Vertex>()) as u64;
            let usage = Usage::VERTEX | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
            let descriptor =
                wgpu::BufferDescriptor { label: Some("drapery.vertices"), size, usage, mapped_at_creation: false };
            self.vertex_buffers.insert(id, self.device.create_buffer(&descriptor));
            self.step_and_fill(0.0, vec![id])?;
        }
        Ok(self.vertex_buffers[&id].as_webgpu().map(JsValue::from).unwrap_or_default())
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Float32Array>")]
    pub fn read_vertices(&mut self, cloth: u32) -> Result<Promise> {
        let id = self.cloths.get(cloth)?;
        let read = self.submit(|engine, encoder| Ok(engine.solver.read_vertices(encoder, &[id])?))?;
        Ok(wasm_bindgen_futures::future_to_promise(async move {
            let vertices = read.arrival().await.map_err(JsError::from)?;
            Ok(Float32Array::from(bytemuck::cast_slice(&vertices[0])).into())
        }))
    }

    pub fn remove_cloth(&mut self, cloth: u32) -> Result<()> {
        let id = self.cloths.get(cloth)?;
        self.solver.remove_cloth(id)?;
        self.cloths.all.remove(&cloth);
        self.vertex_buffers.remove(&id).inspect(|buffer| buffer.destroy());
        Ok(())
    }

    pub fn add_collider(&mut self, options: JsValue, skeleton: Option<u32>) -> Result<u32> {
        let options = Field::new("collider", options);
        options.keys()?;
        let (matrix, friction) =
            (options.get("matrix").optional(Field::transform)?, options.get("friction").optional(Field::number)?);
        let mut collider = Collider::new(match describe::primitive(&options)? {
            Some(shape) => shape,
            None => {
                Shape::Mesh(options.blame(self.solver.add_mesh(&describe::mesh(&options)?, &self.skin(skeleton)?))?)
            }
        });
        (collider.transform, collider.friction) = (matrix.unwrap_or_default(), friction.unwrap_or(collider.friction));
        let added = self
            .solver
            .add_collider(Scope::All, &collider)
            .or_else(|error| self.release(collider.shape).and(Err(error)));
        Ok(self.colliders.add(options.blame(added)?))
    }

    pub fn set_collider_matrix(&mut self, collider: u32, matrix: JsValue, jumps: bool) -> Result<()> {
        let (id, put) =
            (self.colliders.get(collider)?, if jumps { Solver::teleport_collider } else { Solver::set_collider });
        let mut moved = self.solver.collider(id)?;
        moved.transform = Field::new("matrix", matrix).transform()?;
        Ok(put(&mut self.solver, id, &moved)?)
    }

    pub fn remove_collider(&mut self, collider: u32) -> Result<()> {
        let id = self.colliders.get(collider)?;
        let shape = self.solver.collider(id)?.shape;
        self.solver.remove_collider(id)?;
        self.colliders.all.remove(&collider);
        Ok(self.release(shape)?)
    }

    pub fn add_skeleton(&mut self, joints: JsValue) -> Result<u32> {
        Ok(self.skeletons.add(self.solver.add_skeleton(&Field::new("joints", joints).matrices()?)?))
    }

    pub fn set_joints(&mut self, skeleton: u32, joints: JsValue) -> Result<()> {
        Ok(self.solver.set_joints(self.skeletons.get(skeleton)?, &Field::new("joints", joints).matrices()?)?)
    }

    pub fn remove_skeleton(&mut self, skeleton: u32) -> Result<()> {
        self.solver.remove_skeleton(self.skeletons.get(skeleton)?)?;
        self.skeletons.all.remove(&skeleton);
        Ok(())
    }
}
