//! Finds the mesh colliders that have cloth inside them.

use std::cell::OnceCell;

use glam::Vec3;

use crate::cook::{Shell, Shells};
use crate::mesh::{Mesh, Surface, bounds};
use crate::scene::Scene;
use crate::scene::file::{Node, Owner, Parsed};

/// About this many points stand for a cloth or a shell.
const SAMPLES: usize = 32;
/// A cloth with this share of its points in a room is in it, though its hem may start through the floor.
const MOSTLY: f32 = 0.75;

fn samples<T>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().step_by(1 + all.len() / SAMPLES)
}

fn is_mostly(points: &[Vec3], test: impl Fn(Vec3) -> bool) -> bool {
    samples(points).filter(|point| test(**point)).count() as f32 >= MOSTLY * samples(points).count() as f32
}

/// The mesh is solid where the cloth is, or else is a room whose faces look outwards.
struct Ambiguous;

struct Vessel<'a> {
    mesh: &'a Mesh,
    surface: Surface,
    shells: Shells<'a>,
}

impl<'a> Vessel<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let surface = Surface::weld_across_objects(mesh);
        Self { mesh, shells: Shells::of_body(mesh, &surface, &mesh.positions), surface }
    }

    fn is_closed(&self, shell: &Shell) -> bool {
        let piece_of = |particle: u32| self.surface.piece_of[particle as usize];
        let piece = piece_of(self.surface.particle_of[shell.triangles[0][0] as usize]);
        self.surface.edges.iter().all(|edge| edge.face_count > 1 || piece_of(edge.ends[0]) != piece)
    }

    /// Whether the shell is the inner skin of a wall, and not a solid that stands in a room.
    fn is_lining(&self, inner: &Shell, outer: &Shell) -> bool {
        let is_within = |triangle: &[u32; 3]| outer.holds(self.mesh.positions[triangle[0] as usize]);
        outer.volume > 0.0 && samples(&inner.triangles).all(is_within)
    }

    /// One of a cloth's points that is in a cavity, if the cloth is in one.
    fn open_air(&self, points: &[Vec3], is_container: bool) -> Result<Option<Vec3>, Ambiguous> {
        for &point in samples(points) {
            let nest: Vec<&Shell> = self.shells.round(point).into_iter().map(|shell| &self.shells.0[shell]).collect();
            let Some(inner) = nest.first().filter(|inner| is_mostly(points, |at| inner.holds(at))) else { continue };
            if is_container || inner.volume < 0.0 {
                return Ok(Some(point));
            }
            if !self.is_closed(inner) {
                continue;
            }
            if nest.get(1).is_some_and(|outer| self.is_lining(inner, outer)) {
                return Ok(Some(point));
            }
            if points.iter().all(|&at| inner.holds(at)) {
                return Err(Ambiguous);
            }
        }
        Ok(None)
    }
}

impl Scene {
    /// A point of each cloth that starts in a cavity of this mesh collider, whose table is `node`.
    fn open_air(&self, mesh_collider: usize, node: &Node) -> Parsed<Vec<Vec3>> {
        let (collider, container) = (&self.mesh_colliders[mesh_collider], node.read("container", Node::flag)?);
        let (mesh, source) = (&collider.file.mesh, &self.settings.colliders[collider.collider]);
        let ((low, high), vessel, mut open_air) = (bounds(mesh.positions.iter().copied()), OnceCell::new(), Vec::new());
        for (index, cloth) in self.cloths.iter().enumerate().filter(|_| container != Some(false)) {
            let place = match source.owner {
                Owner::Character(wearer, _) if cloth.character == Some(wearer) => glam::Mat4::IDENTITY,
                owner if [Owner::World, Owner::Cloth(index)].contains(&owner) => self.transform(index, 0.0).matrix(),
                _ => continue,
            };
            let to_mesh = source.track.at(0.0).matrix().inverse() * place;
            let points: Vec<Vec3> =
                cloth.shape.geometry.surface.positions.iter().map(|&at| to_mesh.transform_point3(at)).collect();
            if !is_mostly(&points, |at| at.clamp(low, high) == at) {
                continue;
            }
            let found = vessel.get_or_init(|| Vessel::new(mesh)).open_air(&points, container == Some(true));
            open_air.extend(found.map_err(|Ambiguous| {
                node.error(format!(
                    "{} starts wholly inside {}, whose faces look outwards; set `container = true` if the mesh is a \
                     room, or `container = false` to push the cloth out of it",
                    cloth.name, collider.name
                ))
            })?);
        }
        Ok(open_air)
    }

    pub(crate) fn find_containers(&mut self, colliders: &[Node]) -> Parsed<()> {
        for index in 0..self.mesh_colliders.len() {
            let node = &colliders[self.mesh_colliders[index].collider];
            let open_air = self.open_air(index, node)?;
            let collider = &mut self.mesh_colliders[index];
            if open_air.is_empty() && node.read("container", Node::flag)? == Some(true) {
                self.warnings.push(format!("no cloth starts inside {}, so `container` does nothing", collider.name));
            }
            collider.open_air = open_air;
        }
        Ok(())
    }
}

/// A mesh's triangles as they collide, with their backs to what is solid.
pub(super) fn oriented_triangles(mesh: &Mesh, open_air: &[Vec3]) -> Vec<[u32; 3]> {
    Vessel::new(mesh).shells.oriented(open_air).into_iter().flat_map(|shell| shell.0).collect()
}
