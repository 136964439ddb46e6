//! A cloth's pins and per-vertex maps in a scene.

use glam::{Vec3, Vec4};

use super::assets::Assets;
use super::brush::brushed;
use crate::cook::{ClothShape, InnerAnchors};
use crate::desc::{ElementMaps, PinSet, VertexMaps};
use crate::error::check_vertex;
use crate::formats::{Flaws, MeshFile};
use crate::mesh::{Surface, bounds};
use crate::scene::file::{Data, Node, PIN_KEYS, Parsed, Stroke};

/// Metres. A box drawn exactly through a row of vertices should take them, however they were rounded.
const BOX_SLACK: f32 = 1e-5;
/// A map may be of a modulus, in pascals.
const MOST_IN_MAP: f64 = 1e15;

/// A cloth's mesh, and its vertices as the scene placed them.
pub(crate) struct Placed<'a> {
    file: &'a MeshFile,
    /// The vertices, and after those the particles of a solid that carries them. A region must hold those too, however
    /// few vertices it has.
    positions: Vec<Vec3>,
    /// For each of those particles, a vertex near it.
    near_vertices: Vec<u32>,
    offset: Vec3,
}

impl<'a> Placed<'a> {
    pub fn new(file: &'a MeshFile, offset: Vec3, cooked: Option<&ClothShape>) -> Self {
        let solid = cooked.map(|shape| &*shape.geometry).filter(|own| own.has_proxy && own.volume().is_some());
        let positions = file.mesh.positions.iter().chain(solid.iter().flat_map(|own| &own.surface.positions));
        let near_vertices = solid.iter().flat_map(|own| &own.samples).map(|sample| sample.vertices[0]).collect();
        Self { file, positions: positions.map(|at| *at + offset).collect(), near_vertices, offset }
    }

    /// With other points after the vertices: the centres of elements, each with a vertex near it.
    pub fn with_centres(file: &'a MeshFile, offset: Vec3, centres: impl Iterator<Item = (Vec3, u32)>) -> Self {
        let mut placed = Self::new(file, offset, None);
        for (centre, vertex) in centres {
            placed.positions.push(centre + offset);
            placed.near_vertices.push(vertex);
        }
        placed
    }

    /// Those that follow the vertices.
    pub fn further_points(&self) -> &[Vec3] {
        &self.positions[self.file.mesh.positions.len()..]
    }

    fn brushed(&self, map: &str, base: Vec<f32>, strokes: &[Stroke]) -> Vec<f32> {
        let further = Vec::from_iter(self.further_points().iter().map(|at| *at - self.offset));
        brushed(self.file, &further, map, base, strokes)
    }

    /// A cloth's pinned vertices and its maps, and the same for the particles of a solid.
    pub fn anchors(&self, cloth: &Node, assets: &Assets) -> Parsed<(Vec<u32>, VertexMaps, InnerAnchors)> {
        let cooked = || self.file.cooked.as_ref().map(|shape| shape.pins().to_vec());
        let mut pins = cloth.read("pin", |pins| self.pins(pins))?.or_else(cooked).unwrap_or_default();
        let strokes = Stroke::read_all(cloth)?;
        if strokes.iter().any(|stroke| stroke.map == "pin") {
            let mut held = vec![0.0; self.positions.len()];
            pins.retain(|&pin| held.get_mut(pin as usize).map(|own| *own = 1.0).is_none());
            pins.extend((0..).zip(self.brushed("pin", held, &strokes)).filter(|own| own.1 > 0.0).map(|own| own.0));
        }
        let pins = self.pin_set_of(pins);
        let [maps, inner] = self.maps(cloth, assets)?;
        Ok((pins.vertices, maps, InnerAnchors { pins: pins.particles, maps: inner }))
    }

    /// Those of the vertices, and of a solid's particles.
    pub fn maps(&self, cloth: &Node, assets: &Assets) -> Parsed<[VertexMaps; 2]> {
        let of_particles = |map: &Node| match map.get("gradient") {
            Some(_) => gradient(map, self.further_points()),
            None => Ok(Vec::new()),
        };
        let own = maps(cloth, |map| self.map(map, assets))?;
        let cooked = self.file.cooked.as_ref().map(|shape| shape.maps().clone()).unwrap_or_default();
        let strokes = Stroke::read_all(cloth)?;
        let mut inner = maps(cloth, of_particles)?;
        let both = |map, own: Vec<f32>, cooked, inner: &mut Vec<f32>| {
            let (own, count) = (if own.is_empty() { cooked } else { own }, inner.len());
            let mut all = self.brushed(map, [own, std::mem::take(inner)].concat(), &strokes);
            *inner = all.split_off(all.len() - count);
            all
        };
        let own = VertexMaps {
            max_distance: both("max_distance", own.max_distance, cooked.max_distance, &mut inner.max_distance),
            backstop: both("backstop", own.backstop, cooked.backstop, &mut inner.backstop),
            mass: both("mass", own.mass, cooked.mass, &mut inner.mass),
            stiffness: both("stiffness", own.stiffness, cooked.stiffness, &mut inner.stiffness),
            collides: both("collides", own.collides, cooked.collides, &mut inner.collides),
        };
        Ok([own, inner])
    }

    pub fn bending(&self, cloth: &Node, assets: &Assets) -> Parsed<Vec<f32>> {
        let own = cloth.read("bending_stiffness", |map| self.map(map, assets))?.unwrap_or_default();
        Ok(self.brushed("bending_stiffness", own, &Stroke::read_all(cloth)?))
    }

    /// One of a cloth's `pins`.
    pub fn pin_set(&self, node: &Node) -> Parsed<PinSet> {
        if PIN_KEYS.iter().all(|key| node.get(key).is_none()) {
            return Err(node.error("a set of `pins` needs `vertices`, `group`, `box` or `top`"));
        }
        self.selected_pins(node).map(|points| self.pin_set_of(points))
    }

    /// The points that pass every key of a table.
    fn selected_pins(&self, node: &Node) -> Parsed<Vec<u32>> {
        let mut chosen = self.select(node)?;
        if let Some(listed) = node.read("vertices", |vertices| self.pins(vertices))? {
            let mut is_listed = vec![false; chosen.len()];
            listed.into_iter().for_each(|point| is_listed[point as usize] = true);
            narrow(&mut chosen, is_listed);
        }
        self.some_of(node, &chosen)
    }

    fn pin_set_of(&self, points: Vec<u32>) -> PinSet {
        let count = self.file.mesh.positions.len() as u32;
        let (vertices, particles): (Vec<u32>, Vec<u32>) = points.into_iter().partition(|&point| point < count);
        let particles = particles.into_iter().map(|point| point - count).collect();
        PinSet { particles, ..PinSet::new(vertices.into_iter().map(|vertex| self.file.original(vertex))) }
    }

    /// The places of those that are chosen, of which there must be some.
    pub fn some_of(&self, node: &Node, chosen: &[bool]) -> Parsed<Vec<u32>> {
        if !chosen.contains(&true) {
            let ((low, high), key) = (bounds(self.positions.iter().copied()), &node.key);
            let what = if key.starts_with("pin") { "vertex" } else { "element" };
            return Err(
                node.error(format!("this `{key}` holds no {what}; the placed mesh reaches from {low:.3} to {high:.3}"))
            );
        }
        Ok((0..chosen.len() as u32).filter(|&place| chosen[place as usize]).collect())
    }

    /// A number, a selecting table, or a list of either. Gives places in `positions`.
    fn pins(&self, node: &Node) -> Parsed<Vec<u32>> {
        match &node.data {
            Data::List(_) => Ok(node.list(|item| self.pins(item))?.concat()),
            Data::Number(_) => {
                let vertex = node.count()?;
                check_vertex(&format!("`{}`", node.key), vertex, self.file.vertex_count)
                    .map(|()| vec![vertex])
                    .map_err(|error| node.error(error))
            }
            _ => node.allow(PIN_KEYS).and_then(|()| self.selected_pins(node)),
        }
    }

    /// The points that pass the table's `box`, `top` and `group`.
    fn select(&self, node: &Node) -> Parsed<Vec<bool>> {
        let mut chosen = self.within(node)?;
        if let Some(names) = node.read("group", Node::texts)? {
            let used = self.file.vertices_in(&names).map_err(|problem| node.error(problem))?;
            narrow(&mut chosen, used.into_iter().chain(std::iter::repeat(false)));
        }
        Ok(chosen)
    }

    /// Those that pass its `box` and `top`.
    pub fn within(&self, node: &Node) -> Parsed<Vec<bool>> {
        let mut chosen = vec![true; self.positions.len()];
        if let Some([a, b]) = node.read("box", |corners| corners.array(Node::vector))? {
            let inside = |at: &Vec3| at.cmpge(a.min(b) - BOX_SLACK).all() && at.cmple(a.max(b) + BOX_SLACK).all();
            chosen = self.positions.iter().map(inside).collect();
        }
        if let Some(depth) = node.read("top", |depth| depth.within(0.0, 1e7))? {
            let (mesh, count) = (&self.file.mesh, self.file.mesh.positions.len());
            let surface = match mesh.faces.is_empty() {
                true => Surface::of_segments(&mesh.positions, &self.file.segments),
                false => Surface::weld(mesh),
            };
            let vertices = (0..count as u32).chain(self.near_vertices.iter().copied());
            let pieces =
                vertices.map(|vertex| surface.piece_of[surface.particle_of[vertex as usize] as usize] as usize);
            let (pieces, mut tops) = (pieces.zip(&self.positions), vec![f32::MIN; surface.positions.len()]);
            pieces.clone().take(count).for_each(|(piece, at)| tops[piece] = tops[piece].max(at.y));
            narrow(&mut chosen, pieces.map(|(piece, at)| at.y >= tops[piece] - depth as f32 - BOX_SLACK));
        }
        Ok(chosen)
    }

    /// A value for each vertex.
    pub fn map(&self, node: &Node, assets: &Assets) -> Parsed<Vec<f32>> {
        let (file, count) = (self.file, self.file.mesh.positions.len());
        match &node.data {
            Data::Number(_) => Ok(vec![node.number()?; count]),
            Data::List(items) if items.len() == file.vertex_count => {
                let values = node.list(Node::number)?;
                Ok((0..count as u32).map(|vertex| values[file.original(vertex) as usize]).collect())
            }
            Data::List(items) => node.expected(&format!(
                "one number for each of {} vertices, but has {}",
                file.vertex_count,
                items.len()
            )),
            Data::Table(_) if node.get("gradient").is_some() => gradient(node, &self.positions[..count]),
            Data::Table(_) if let Some(name) = node.get("attribute") => {
                node.allow(["attribute", "range"])?;
                let values = file.attribute(name.text()?, false).map_err(|problem| name.error(problem))?;
                let [from, to] = range_of(node)?;
                Ok(values.into_iter().map(|value| from + (to - from) * value.x).collect())
            }
            Data::Table(_) if node.get("group").is_some() => by_group(node, &self.select(node)?[..count]),
            Data::Table(_) => self.painted(node, assets),
            _ => node
                .expected("a number, a list, or a table with `gradient`, `color`, `texture`, `attribute` or `group`"),
        }
    }

    fn painted(&self, node: &Node, assets: &Assets) -> Parsed<Vec<f32>> {
        node.allow(["gradient", "color", "texture", "attribute", "group", "channel", "range"])?;
        let colors: Vec<Vec4> = match node.get("texture") {
            Some(_) if self.file.mesh.uvs.is_empty() => return Err(node.error("a texture needs a mesh with UVs")),
            Some(texture) => {
                let picture = assets.picture(texture)?;
                self.file.mesh.uvs.iter().map(|&uv| picture.sample(uv)).collect()
            }
            None if self.file.colors.is_empty() => {
                return Err(node.require("color")?.error("the mesh has no vertex colours"));
            }
            None => node.require("color").map(|_| self.file.colors.clone())?,
        };
        let channel =
            node.get("color").or(node.get("channel")).map_or(Ok(0), |name| name.choice(&["r", "g", "b", "a"]))?;
        let read = if node.get("texture").is_some() { Flaws::UV } else { Flaws::from_bits_retain(1 << channel) };
        check_readable(node, self.file, read)?;
        let [from, to] = range_of(node)?;
        Ok(colors.iter().map(|color| from + (to - from) * color[channel].clamp(0.0, 1.0)).collect())
    }
}

fn range_of(map: &Node) -> Parsed<[f32; 2]> {
    Ok(map.read("range", |range| range.array(|end| Ok(end.within(0.0, MOST_IN_MAP)? as f32)))?.unwrap_or([0.0, 1.0]))
}

/// The end of a map's `range` inside its `group`, and the start outside.
pub(super) fn by_group(map: &Node, is_inside: &[bool]) -> Parsed<Vec<f32>> {
    map.allow(["group", "range"])?;
    let range = range_of(map)?;
    Ok(is_inside.iter().map(|&is_inside| range[usize::from(is_inside)]).collect())
}

/// Leaves chosen only those that pass.
pub(super) fn narrow(chosen: &mut [bool], passes: impl IntoIterator<Item = bool>) {
    chosen.iter_mut().zip(passes).for_each(|(chosen, passes)| *chosen &= passes);
}

/// Refuses a `group` anywhere in a table that the mesh does not have, for a mesh that has yet to get its shape.
pub(super) fn check_groups(node: &Node, file: &MeshFile) -> Parsed<()> {
    if let Some(group) = node.get("group") {
        file.faces_in(&group.texts()?).map_err(|problem| group.error(problem))?;
    }
    let (Data::Table(inner) | Data::List(inner)) = &node.data else { return Ok(()) };
    // A proxy's are those of another file.
    inner.iter().filter(|own| &*own.key != "proxy").try_for_each(|own| check_groups(own, file))
}

/// Refuses a key that reads a colour or a UV which the file did not give as a number.
pub(super) fn check_readable(node: &Node, file: &MeshFile, read: Flaws) -> Parsed<()> {
    let Some(vertex) = file.flawed_vertex(read) else { return Ok(()) };
    let (key, what) = (&node.key, if read == Flaws::UV { "UV" } else { "colour" });
    Err(node.error(format!(
        "`{key}` reads the {what} of vertex {vertex}, which is not a finite number; mend it in the mesh"
    )))
}

fn maps(cloth: &Node, read: impl Fn(&Node) -> Parsed<Vec<f32>>) -> Parsed<VertexMaps> {
    let map = |key| cloth.read(key, &read).map(Option::unwrap_or_default);
    Ok(VertexMaps {
        max_distance: map("max_distance")?,
        backstop: map("backstop")?,
        mass: map("mass")?,
        // A solid's `stiffness` is its modulus.
        stiffness: if cloth.is_solid() { Vec::new() } else { map("stiffness")? },
        collides: map("collides")?,
    })
}

/// Linear between pairs of a height and a value, and level beyond them.
pub(super) fn gradient(node: &Node, positions: &[Vec3]) -> Parsed<Vec<f32>> {
    node.allow(["gradient"])?;
    let mut stops: Vec<[f32; 2]> =
        node.require("gradient")?.list(|stop| stop.array(|part| Ok(part.within(-MOST_IN_MAP, MOST_IN_MAP)? as f32)))?;
    if stops.is_empty() {
        return node.expected("given pairs of a height and a value, such as { gradient = [[1.0, 0], [0.5, 0.3]] }");
    }
    stops.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let value = |at: &Vec3| {
        let above = stops.partition_point(|stop| stop[0] <= at.y + BOX_SLACK);
        let ([low, from], [high, to]) = (stops[above.saturating_sub(1)], stops[above.min(stops.len() - 1)]);
        if high > low && at.y > low + BOX_SLACK { from + (to - from) * (at.y - low) / (high - low) } else { from }
    };
    Ok(positions.iter().map(value).collect())
}

/// The `elements` of a cloth or solid.
pub(crate) fn element_maps(node: &Node) -> Parsed<ElementMaps> {
    node.allow(["stiffness", "viscosity", "rest_scale", "fiber_stiffness"])?;
    let list = |key| node.read(key, |list| list.list(Node::number)).map(Option::unwrap_or_default);
    Ok(ElementMaps {
        stiffness: list("stiffness")?,
        viscosity: list("viscosity")?,
        rest_scale: list("rest_scale")?,
        fiber_stiffness: list("fiber_stiffness")?,
    })
}
