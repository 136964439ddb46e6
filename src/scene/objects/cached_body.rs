//! The `cache` of a mesh collider or a cloth, and the pins that follow it.
//!
//! Such pins are skinned. Each point of the body under them is a joint, whose matrix is how the surface round it has moved
//! since the first pose.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DVec3, Mat3, Mat4, Vec3};

use super::assets::Assets;
use crate::animation::{Track, Travel};
use crate::error::check_limit;
use crate::formats::{MeshFile, PointCache};
use crate::mesh::{Influences, Mesh, Nearest, Surface, bounds};
use crate::scene::file::{Node, Parsed};

/// Of a body's size. It travels if it strays farther than this, and otherwise only sways; and its way is followed to
/// within so much.
const SWAY: f64 = 0.1;
const TOLERANCE: f64 = 1e-3;
const SMOOTHING_ROUNDS: usize = 3;

#[derive(Debug)]
pub(crate) struct CachedBody {
    cache: PointCache,
    /// For each vertex of the mesh, its place in a pose.
    originals: Vec<u32>,
    /// From the file's space to the mesh's.
    matrix: Mat4,
    fps: f64,
}

impl CachedBody {
    /// Also puts the mesh, which `matrix` has placed, in the first pose.
    pub fn read(node: &Node, file: &mut MeshFile, matrix: Mat4, assets: &mut Assets) -> Parsed<Self> {
        let (fps, frames) = (assets.fps, assets.frames);
        let (cache, name) = (assets.load(node, PointCache::load)?, node.text()?);
        if cache.vertex_count != file.vertex_count {
            return Err(node.error(format!(
                "{name} has {} vertices, but the mesh has {}; export both from the same object, in its own vertex order",
                cache.vertex_count, file.vertex_count
            )));
        }
        let last = (cache.pose_count() - 1) as f64 * cache.frames_apart;
        if last + 1.0 < f64::from(frames) {
            assets.warnings.push(format!("{name} ends at frame {last} of {frames}, and then stands still"));
        }
        if let Some(own) = cache.seconds_apart.map(f64::recip).filter(|own| (own / fps - 1.0).abs() > 0.01) {
            assets
                .warnings
                .push(format!("{name} was made at {own:.4} frames a second, but plays at the scene's `fps`, {fps}"));
        }
        let originals: Vec<u32> = (0..file.mesh.positions.len() as u32).map(|vertex| file.original(vertex)).collect();
        let (body, mesh) = (Self { cache, originals, matrix, fps }, &mut file.mesh);
        mesh.positions = body.positions(0.0);
        (mesh.normals, mesh.tangents) = Default::default();
        Ok(body)
    }

    /// The mesh's vertices at a time, in its own space.
    pub fn positions(&self, time: f64) -> Vec<Vec3> {
        let own: Vec<Vec3> = self.cache.at(time * self.fps).collect();
        self.originals.iter().map(|&vertex| self.matrix.transform_point3(own[vertex as usize])).collect()
    }

    /// The way that the middle of some of the file's vertices goes along the ground, once `place` has put it in the world.
    pub fn travel(&self, place: Mat4, vertices: &[u32]) -> Travel {
        let (low, high) = bounds(self.positions(0.0).into_iter().map(|at| place.transform_point3(at)));
        let point = |(pose, points): (usize, &[Vec3])| {
            let middle =
                vertices.iter().map(|&own| points[own as usize].as_dvec3()).sum::<DVec3>() / vertices.len() as f64;
            let placed = place.transform_point3(self.matrix.transform_point3(middle.as_vec3())).with_y(0.0);
            (pose as f64 * self.cache.frames_apart / self.fps, placed.as_dvec3())
        };
        let path: Vec<_> = self.cache.points.chunks(self.cache.vertex_count).enumerate().map(point).collect();
        let size = f64::from(low.distance(high));
        let travels = path.iter().any(|own| own.1.distance(path[0].1) > SWAY * size);
        if travels { Travel::along(&path, TOLERANCE * size) } else { Travel::default() }
    }

    /// Of its fastest vertex between two times, m/s.
    pub fn top_speed(&self, from: f64, to: f64) -> f32 {
        let moves = self.cache.at(from * self.fps).zip(self.cache.at(to * self.fps));
        moves.map(|(from, to)| self.matrix.transform_vector3(to - from).length()).fold(0.0, f32::max)
            / (to - from) as f32
    }
}

/// A point of the body with the faces round it, as vertices of its mesh.
#[derive(Clone, Debug)]
struct Patch {
    centre: usize,
    wedges: Vec<[usize; 2]>,
}

impl Patch {
    fn round(surface: &Surface, particle: u32) -> Self {
        let vertex_of = |particle: u32| surface.vertex_of[particle as usize] as usize;
        let wedges = surface.rings.get(particle).iter().map(|wedge| wedge.map(vertex_of)).collect();
        Self { centre: vertex_of(particle), wedges }
    }

    /// The sum of the products of its edges and normal in one pose with those in another.
    fn moment(&self, [now, first]: [&[Vec3]; 2]) -> Mat3 {
        let (mut sum, mut normals, mut size) = (Mat3::ZERO, [Vec3::ZERO; 2], 0.0);
        let outer = |a: Vec3, b: Vec3| Mat3::from_cols(a * b.x, a * b.y, a * b.z);
        for wedge in &self.wedges {
            let [[a, b], [c, d]] = [now, first].map(|pose| wedge.map(|end| pose[end] - pose[self.centre]));
            (sum, size) = (sum + outer(a, c) + outer(b, d), size + c.length_squared());
            normals = [normals[0] + a.cross(b), normals[1] + c.cross(d)];
        }
        sum * size.recip() + outer(normals[0].normalize_or_zero(), normals[1].normalize_or_zero())
    }

    fn motion(&self, now: &[Vec3], first: &[Vec3]) -> Mat4 {
        let linear = Some(self.moment([now, first]) * self.moment([first, first]).inverse()).filter(Mat3::is_finite);
        let linear = linear.unwrap_or(Mat3::IDENTITY);
        Mat4::from_mat3_translation(linear, now[self.centre] - linear * first[self.centre])
    }
}

/// Shares the weights of a cloth's vertices with their neighbours, so that two on different parts of a body, as at a
/// joint of armour, are not torn apart.
fn smooth(cloth: &mut Mesh) {
    let surface = Surface::weld(cloth);
    let mut weights: Vec<Influences> =
        surface.vertex_of.iter().map(|&vertex| cloth.influences[vertex as usize]).collect();
    for _ in 0..SMOOTHING_ROUNDS {
        let mean = |(own, particle): (&Influences, u32)| {
            let ring = surface.rings.get(particle).as_flattened().iter().filter(|_| own.iter().next().is_some());
            Influences::new(ring.chain([&particle; 2]).flat_map(|&other| weights[other as usize].iter()))
        };
        weights = weights.iter().zip(0..).map(mean).collect();
    }
    // Made anew, since the lightest are no loss to warn of.
    cloth.influences = surface.particle_of.iter().map(|&own| Influences::new(weights[own as usize].iter())).collect();
}

/// Whose cache a cloth follows.
#[derive(Clone, Debug)]
pub(crate) enum CacheOwner {
    /// By its place among the scene's colliders.
    Collider(usize),
    /// The cloth itself, with the track that places its cache.
    Cloth(Track),
}

/// A cloth's hold on a cached body.
#[derive(Clone, Debug)]
pub(crate) struct Wrap {
    pub owner: CacheOwner,
    pub body: Arc<CachedBody>,
    /// The body's vertices in the first pose; and from the cloth's space to the body's then.
    first: Vec<Vec3>,
    pub to_body: Mat4,
    patches: Vec<Patch>,
}

impl Wrap {
    pub fn new(owner: CacheOwner, body: &Arc<CachedBody>, to_body: Mat4) -> Self {
        Self { owner, body: body.clone(), first: body.positions(0.0), to_body, patches: Vec::new() }
    }

    /// The place among the scene's colliders of the one that it follows.
    pub fn collider(&self) -> Option<usize> {
        if let CacheOwner::Collider(collider) = self.owner { Some(collider) } else { None }
    }

    /// Weights each chosen vertex of a cloth that has a cache of its own to its own point of that.
    pub fn bind_to_itself(&mut self, cloth: &mut Mesh, chosen: &[bool]) -> crate::error::Result<()> {
        let (surface, mut joints) = (Surface::weld(cloth), HashMap::new());
        cloth.influences = vec![Influences::default(); cloth.positions.len()];
        let particles = surface.particle_of.iter().zip(chosen);
        let followers = HashSet::<u32>::from_iter(particles.filter(|own| *own.1).map(|own| *own.0));
        for (influences, particle) in cloth.influences.iter_mut().zip(&surface.particle_of) {
            if followers.contains(particle) {
                *influences = Influences::new([(self.joint_for(&surface, *particle, &mut joints), 1.0)]);
            }
        }
        self.check_size()
    }

    /// `known` has those of the particles that came before.
    fn joint_for(&mut self, body: &Surface, particle: u32, known: &mut HashMap<u32, u16>) -> u16 {
        *known.entry(particle).or_insert_with(|| {
            self.patches.push(Patch::round(body, particle));
            (self.patches.len() - 1) as u16
        })
    }

    fn check_size(&self) -> crate::error::Result<()> {
        check_limit("points of a cache under one cloth", self.patches.len(), 1 << 16, "use a coarser body or cloth")
    }

    /// Weights the chosen vertices of a cloth to the nearest points of the body, whose mesh is `skin`.
    pub fn bind(&mut self, cloth: &mut Mesh, chosen: &[bool], skin: &Mesh) -> crate::error::Result<()> {
        let surface = Surface::weld_across_objects(skin);
        let (nearest, mut joints) = (Nearest::new(&surface.positions, surface.triangles()), HashMap::new());
        cloth.influences = vec![Influences::default(); cloth.positions.len()];
        for vertex in (0..chosen.len()).filter(|&vertex| chosen[vertex] && !surface.faces.is_empty()) {
            let sample = nearest.sample(self.to_body.transform_point3(cloth.positions[vertex]), Vec3::ZERO);
            cloth.influences[vertex] = Influences::new(
                sample.parts().map(|(own, share)| (self.joint_for(&surface, own as u32, &mut joints), share)),
            );
        }
        smooth(cloth);
        self.check_size()
    }

    /// `from_body` leads from the body's space to the cloth's at this time.
    pub fn joints(&self, time: f64, from_body: Mat4) -> Vec<Mat4> {
        let now = self.body.positions(time);
        self.patches.iter().map(|patch| from_body * patch.motion(&now, &self.first) * self.to_body).collect()
    }
}
