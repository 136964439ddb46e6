//! `[[cloth]]`.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::assets::{self, Assets, Source};
use super::character::Character;
use super::maps::{self, Placed};
use super::solid;
use crate::animation::Track;
use crate::cook::ClothShape;
use crate::desc::{CookOptions, Proxy};
use crate::formats::{Cutting, Flaws, MeshFile, find_name, suggest};
use crate::mesh::{Mesh, Surface};
use crate::scene::file::{Data, MaterialKeys, Node, Parsed, is_only_inferred, placement, read_track};
use crate::transform::Transform;

/// A cloth or a solid of a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneCloth {
    /// Its `name`, or `cloth` and its number.
    pub name: String,
    /// Its mesh at rest, scaled and turned.
    pub file: Arc<MeshFile>,
    /// That mesh, cooked.
    pub shape: ClothShape,
    pub(crate) character: Option<usize>,
    /// Whether it meets every other that has no `collides_with` either.
    pub(crate) meets_all: bool,
    pub(crate) is_only_inferred: bool,
    pub(crate) unsewn: Option<Arc<Unsewn>>,
    pub(crate) track: Track,
    pub(crate) color: Option<Vec3>,
    /// Times and weights of the simulation.
    pub(crate) fade: Vec<[f64; 2]>,
    pub(crate) material_keys: MaterialKeys,
}

/// A pattern that has yet to be sewn.
#[derive(Debug)]
pub(crate) struct Unsewn {
    /// Placed as the mesh is.
    pub cutting: Cutting,
    /// As they were when the cloth was read, before later cloths took nodes from their bodies.
    characters: Vec<Character>,
}

impl Unsewn {
    /// The cloth, with its garment's vertices at `sewn`.
    pub fn cook(&self, node: &Node, index: usize, assets: &mut Assets, sewn: &[Vec3]) -> Parsed<SceneCloth> {
        SceneCloth::read(node, index, &mut self.characters.clone(), assets, Some(sewn))
    }
}

pub(crate) fn worn_by(cloths: &[SceneCloth], character: usize) -> impl Iterator<Item = &ClothShape> {
    cloths.iter().filter(move |cloth| cloth.character == Some(character)).map(|cloth| &cloth.shape)
}

fn mesh_warnings(name: &str, shape: &ClothShape) -> Vec<String> {
    shape.report().warnings().iter().map(|warning| format!("{name}: {warning}")).collect()
}

pub(crate) fn color(node: &Node) -> Parsed<Vec3> {
    node.array(|part| Ok(part.within(0.0, 1.0)? as f32)).map(Vec3::from)
}

/// The meshes under `key` as one, placed by `matrix` and weighted to the character's joints.
fn gather(
    node: &Node,
    key: &str,
    matrix: Mat4,
    mut character: Option<&mut Character>,
    assets: &mut Assets,
    sewn: Option<MeshFile>,
) -> Parsed<MeshFile> {
    let alone = |part| vec![Source { part, whole: Arc::default(), groups: Vec::new() }];
    let sources = match (node.get(key), node.get("grid"), sewn) {
        (None, None, Some(garment)) => alone(garment),
        (None, Some(grid), None) => alone(assets::grid(grid)?),
        (Some(list @ Node { data: Data::List(_), .. }), None, None) => list.list(|mesh| assets.source(mesh))?,
        (Some(mesh), None, None) => vec![assets.source(mesh)?],
        _ if node.is_solid() => return Err(node.error("a solid needs a `mesh`")),
        _ => return Err(node.error("a cloth needs either `mesh`, `grid` or `pattern`")),
    };
    let mut merged: Option<MeshFile> = None;
    for mut source in sources {
        source.part.mesh.transform(matrix);
        match &mut character {
            Some(character) => character.dress(&mut source).map_err(|error| node.blame(error))?,
            None => source.part.mesh.influences.clear(),
        }
        match &mut merged {
            Some(merged) => merged.merge(&source.part),
            None => merged = Some(source.part),
        }
    }
    let mut merged = merged.ok_or_else(|| node.error("`mesh` is an empty list; name at least one file"))?;
    if joins_objects(node)? {
        merged.mesh.objects.clear();
    }
    Ok(merged)
}

/// A solid fills all that its surface holds, as one body.
fn joins_objects(node: &Node) -> Parsed<bool> {
    Ok(node.read("weld", Node::flag)?.unwrap_or(node.is_solid()))
}

/// For a cloth whose objects touch, and which does not say whether they are joined.
fn touching_warning(node: &Node, name: &str, mesh: &Mesh, shape: &ClothShape) -> Option<String> {
    let is_unsaid = !mesh.objects.is_empty() && node.get("weld").is_none();
    let joined = is_unsaid.then(|| Surface::weld_across_objects(mesh).report.particles)?;
    let count = shape.report().particles.checked_sub(joined).filter(|&count| count > 0)?;
    Some(format!(
        "{name} has objects that touch at {count} point(s), and stay apart; `weld = true` (or `--weld`) joins them"
    ))
}

impl SceneCloth {
    /// `sewn` are the vertices of its pattern's garment, once that has been sewn.
    pub(crate) fn read(
        node: &Node,
        index: usize,
        characters: &mut [Character],
        assets: &mut Assets,
        sewn: Option<&[Vec3]>,
    ) -> Parsed<Self> {
        let name = node.read("name", Node::text)?.map_or(format!("{}{index}", node.key), String::from);
        let find = |wanted: &Node| {
            let (name, known) = (wanted.text()?, characters.iter().map(|character| &*character.name));
            find_name(name, known).map_err(|advice| wanted.error(format!("there is no character `{name}`; {advice}")))
        };
        let character = node.read("character", find)?;
        if let Some(keys) = node.get("keys").filter(|_| character.is_some()) {
            return Err(keys.error("a worn cloth moves with its character; put the keys on the character"));
        }
        // A free cloth keeps its translation in its transform, so that it is simulated near its own origin.
        let mut placed = placement(node)?;
        let offset = if character.is_some() { Vec3::ZERO } else { std::mem::take(&mut placed.translation) };
        let matrix = placed.matrix() * Mat4::from_scale(node.read("scale", Node::scale)?.unwrap_or(Vec3::ONE));
        let mut cutting = node.read("pattern", |pattern| assets.cutting(node, pattern))?;
        if let Some(stray) = node.get("edge_length").filter(|_| cutting.is_none()) {
            return Err(stray.error("`edge_length` is for a `pattern`; for a mesh, use `proxy`"));
        }
        let mut garment = cutting.as_ref().map(|cutting| cutting.garment.clone());
        if let Some((garment, sewn)) = garment.as_mut().zip(sewn) {
            let unplace = matrix.inverse();
            garment.mesh.positions = sewn.iter().map(|&at| unplace.transform_point3(at)).collect();
        }
        cutting.iter_mut().for_each(|cutting| cutting.panels.transform(matrix));
        let mut gather =
            |key, garment| gather(node, key, matrix, character.map(|index| &mut characters[index]), assets, garment);
        let (mut file, surface) = (gather("mesh", garment)?, node.read("surface", |_| gather("surface", None))?);
        file.mesh.check().map_err(|error| node.blame(error))?;
        match character {
            Some(wearer) => assets.check_fit(node, &name, &file.mesh, &characters[wearer])?,
            None if node.get("mesh").is_some() => assets.warn_of_placement(node, &name, &file)?,
            None => {}
        }
        let tetrahedra = node.is_solid().then(|| solid::tetrahedra(node, &mut file, surface, assets)).transpose()?;

        // Pins and maps are meant for the garment once it is sewn.
        let pending = cutting.as_ref().is_some_and(|cutting| sewn.is_none() && !cutting.stitches.is_empty());
        let mut options = CookOptions::default();
        if !pending {
            let placed = Placed::new(&file, offset, None);
            options.bending_stiffness =
                node.read("bending_stiffness", |map| placed.map(map, assets))?.unwrap_or_default();
            // Those of a solid wait for its particles.
            if !node.is_solid() {
                (options.pins, options.maps, _) = placed.anchors(node, assets)?;
            }
        }
        node.read("pattern_scale", |key| maps::check_readable(key, &file, Flaws::UV))?;
        if let Some(proxy) = node.get("proxy") {
            options.proxy = read_proxy(proxy, matrix, joins_objects(node)?, assets)?;
        }
        // A pattern's warp runs up its panels.
        let is_flat = cutting.is_some() && options.proxy == Proxy::None;
        options.grain = node.read("grain", Node::number)?.unwrap_or(if cutting.is_some() { 90.0 } else { 0.0 });
        options.pattern_scale = node
            .read("pattern_scale", Node::number)?
            .or(is_flat.then_some(1.0))
            .map(|unit| unit * matrix.determinant().abs().cbrt());
        let unsewn =
            cutting.filter(|_| pending).map(|cutting| Arc::new(Unsewn { cutting, characters: characters.to_vec() }));
        options.elements = node.read("elements", maps::element_maps)?.unwrap_or_default();
        let mut shape = match tetrahedra {
            Some(tetrahedra) => {
                anchored(&solid::cook(node, &tetrahedra, &file, matrix, options)?, node, &file, offset, assets)?
            }
            None => ClothShape::cook(&file.mesh, &options).map_err(|error| node.blame(error))?,
        };
        if let Some(model) = node.get("neural").filter(|_| assets.reads_networks) {
            let wearer = character
                .ok_or_else(|| model.error("a neural garment needs the `character` that it was trained on"))?;
            let network = assets.network(model)?;
            shape = characters[wearer]
                .check_network(&network)
                .and_then(|()| shape.with_network(&network))
                .map_err(|error| model.error(error))?;
        } else if let Some(stray) =
            node.get("motion_scale").or(node.get("keep_outside")).filter(|_| node.get("neural").is_none())
        {
            return Err(stray.error(format!("`{}` is for a `neural` garment", stray.key)));
        }
        assets.warnings.extend(mesh_warnings(&name, &shape));
        assets.warnings.extend(touching_warning(node, &name, &file.mesh, &shape));
        let fade =
            node.read("fade", |keys| keys.list(|key| key.array(|part| part.within(0.0, 1e9))))?.unwrap_or_default();
        if !fade.is_sorted_by(|a, b| a[0] < b[0]) || fade.iter().any(|key| key[1] > 1.0) {
            return node.require("fade")?.expected("pairs of a time and a weight from 0 to 1, in order of time");
        }
        let material: &[&str] = if node.is_solid() { &MaterialKeys::KEYS } else { &[] };
        let track = read_track(node, Transform::from_translation(offset), material)?;
        Ok(Self {
            name,
            file: Arc::new(file),
            shape,
            unsewn,
            character,
            meets_all: node.get("collides_with").is_none() && !is_only_inferred(node),
            is_only_inferred: is_only_inferred(node),
            track,
            color: node.read("color", color)?,
            material_keys: MaterialKeys::read(node)?,
            fade,
        })
    }

    pub(crate) fn mesh_warnings(&self) -> Vec<String> {
        mesh_warnings(&self.name, &self.shape)
    }

    /// Reads the pins and maps again, and keeps the cooked geometry.
    pub(crate) fn read_anchors(&mut self, node: &Node, assets: &Assets) -> Parsed<()> {
        self.shape = anchored(&self.shape, node, &self.file, self.track.placement.translation, assets)?;
        Ok(())
    }

    /// The weight of the simulation at a time, if the scene fades it.
    pub(crate) fn weight_at(&self, time: f64) -> Option<f32> {
        let next = self.fade.partition_point(|key| key[0] <= time);
        let from = self.fade.get(next.saturating_sub(1))?;
        let to = self.fade.get(next).filter(|_| next > 0);
        Some(to.map_or(from[1], |to| from[1] + (to[1] - from[1]) * (time - from[0]) / (to[0] - from[0])) as f32)
    }
}

fn read_proxy(node: &Node, matrix: Mat4, joins_objects: bool, assets: &mut Assets) -> Parsed<Proxy> {
    if matches!(node.data, Data::Number(_)) {
        return Ok(Proxy::Vertices(node.count()? as usize));
    }
    let mut mesh = assets.source(node)?.part.mesh;
    mesh.transform(matrix);
    if joins_objects {
        mesh.objects.clear();
    }
    Ok(Proxy::Mesh(mesh))
}

/// With the pins and maps of a mesh that the scene puts at `offset`.
fn anchored(shape: &ClothShape, node: &Node, file: &MeshFile, offset: Vec3, assets: &Assets) -> Parsed<ClothShape> {
    let (pins, maps, inner) = Placed::new(file, offset, Some(shape)).anchors(node, assets)?;
    shape.anchored(pins, maps, inner).map_err(|error| node.blame(error))
}

/// Every `collides_with`, as pairs of places in `cloths`.
pub(crate) fn read_pairs(nodes: &[&Node], cloths: &[SceneCloth]) -> Parsed<Vec<[usize; 2]>> {
    let mut pairs = Vec::new();
    for (index, node) in nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.get("collides_with")?)))
    {
        let others = cloths
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != index)
            .map(|(other, cloth)| (other, cloth.name.as_str()));
        for name in node.texts()? {
            let missing = || {
                node.error(format!(
                    "there is no other cloth `{name}`; {}",
                    suggest(name, others.clone().map(|other| other.1))
                ))
            };
            pairs.push([index, others.clone().find(|other| other.1 == name).ok_or_else(missing)?.0]);
        }
    }
    Ok(pairs)
}
