//! `[[cloth]]`, `[[solid]]` and `[[rope]]`.

mod cooked;
mod meshes;
mod regions;
mod rope;
mod solid;
mod trims;
mod wrap;

use std::sync::Arc;

use glam::{Mat4, Vec3};

use self::meshes::{gather, joins_objects, read_proxy, touching_warning};
use self::regions::{Elements, Selector};
use super::SceneMeshCollider;
use super::assets::Assets;
use super::cached_body::Wrap;
use super::character::{Character, character_named};
use super::maps::{self, Placed};
use crate::animation::Track;
use crate::cook::ClothShape;
use crate::desc::{CookOptions, PinSet, Proxy, VertexMaps};
use crate::formats::{Cutting, Flaws, MeshFile, suggest};
use crate::mesh::Influences;
use crate::scene::file::{
    Keyed, MOTION_KEYS, Node, Parsed, is_only_inferred, live_maps, parameter_keys, placement, read_track,
};
use crate::transform::Transform;

/// A cloth, a solid or a rope of a scene.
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
    /// Its hold on the cache that its pins follow.
    pub(crate) wrap: Option<Wrap>,
    /// Whether it meets every other that has no `collides_with` either.
    pub(crate) meets_all: bool,
    pub(crate) is_only_inferred: bool,
    /// Whether it was modelled with its wearer, and so is meant to be where it is.
    pub(crate) is_part_of_wearer: bool,
    pub(crate) unsewn: Option<Arc<Unsewn>>,
    pub(crate) track: Track,
    pub(crate) color: Option<Vec3>,
    /// The faces of each of a sheet's regions.
    pub(crate) region_faces: Arc<[Vec<u32>]>,
    /// Its map of `bending_stiffness`, which may have been painted since it was cooked.
    pub(crate) bending: Vec<f32>,
    /// Times and weights of the simulation.
    pub(crate) fade: Vec<[f64; 2]>,
    /// The vertices of each of its `pins`.
    pub(crate) pin_sets: Vec<PinSet>,
    /// Of its vertices, and of a solid's particles.
    pub(crate) keyed_maps: Keyed<[VertexMaps; 2]>,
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
    pub fn cook(
        &self,
        node: &Node,
        index: usize,
        bodies: &[SceneMeshCollider],
        assets: &mut Assets,
        sewn: &[Vec3],
    ) -> Parsed<SceneCloth> {
        SceneCloth::read(node, index, &mut self.characters.clone(), bodies, assets, Some(sewn))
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

impl SceneCloth {
    /// `sewn` are the vertices of its pattern's garment, once that has been sewn.
    pub(crate) fn read(
        node: &Node,
        index: usize,
        characters: &mut [Character],
        bodies: &[SceneMeshCollider],
        assets: &mut Assets,
        sewn: Option<&[Vec3]>,
    ) -> Parsed<Self> {
        let name = node.read("name", Node::text)?.map_or(format!("{}{index}", node.key), String::from);
        let character = node.read("character", |name| character_named(name, characters))?;
        let mut moves = node.parts_of("keys").iter().flat_map(|key| MOTION_KEYS.map(|name| key.get(name))).flatten();
        if let Some(key) = moves.next().filter(|_| character.is_some()) {
            return Err(key.error("a worn cloth moves with its character; put the keys on the character"));
        }
        // A free cloth keeps its translation in its transform, so that it is simulated near its own origin.
        let mut placed = placement(node)?;
        if let Some(wearer) = character.filter(|_| node.get("translate").or(node.get("scale")).is_none()) {
            placed.translation.y += characters[wearer].pattern_fit.as_ref().map_or(0.0, |fit| fit.rise);
        }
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
        let (mut file, mut surface) = (gather("mesh", garment)?, node.read("surface", |_| gather("surface", None))?);
        let cache = wrap::read_cache(node, &mut file, matrix, assets)?;
        if node.is_rope() {
            file = rope::lines_of(node, file)?;
        } else if file.mesh.faces.is_empty() && !file.segments.is_empty() {
            return Err(node.error("this mesh has only lines or points; make it a [[rope]]"));
        } else {
            file.mesh.check().map_err(|error| node.blame(error))?;
        }
        match character {
            Some(wearer) => assets.check_fit(node, &name, &file.mesh, &characters[wearer])?,
            None if node.get("mesh").is_some() => assets.warn_of_placement(node, &name, &file)?,
            None => {}
        }

        // Pins and maps are meant for the garment once it is sewn.
        let pending = cutting.as_ref().is_some_and(|cutting| sewn.is_none() && !cutting.stitches.is_empty());
        if pending {
            maps::check_groups(node, &file)?;
        }
        let mut options = marked_options(node, (!pending).then_some(&file), offset, assets)?;
        let mut track =
            read_track(node, Transform::from_translation(offset), &[&parameter_keys(node), live_maps(node)].concat())?;
        let bodies = if pending { &[] } else { bodies };
        let wrap = match cache {
            Some(cache) => wrap::bind_to_own(node, (&mut file, cache), &mut track, &options.pins, bodies)?,
            None => wrap::read(node, (&mut file, surface.as_mut()), &mut track, &mut options.pins, bodies)?,
        };
        if wrap.is_none() && node.get("cache").is_some() {
            assets
                .warnings
                .push(format!("{name} takes only its first pose from its `cache`; give it pins to follow the rest"));
        }
        let is_mottled = node.parts_of("regions").iter().any(|region| region.get("color").is_some());
        if is_mottled {
            regions::paint(&mut file, node, &options.regions)?;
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
        let region_faces = options.regions.iter().map(|region| region.elements.clone()).collect();
        let mut shape = if node.is_solid() {
            let shape = solid::cook(node, (&file, surface.as_ref()), (matrix, offset), options, assets)?;
            file = surface.unwrap_or(file);
            anchored(&shape, node, &file, offset, assets)?
        } else if node.is_rope() {
            ClothShape::cook_rope(&file.mesh.positions, &file.segments, &options).map_err(|error| node.blame(error))?
        } else {
            cooked::sheet(node, &file, matrix, options)?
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
        let mut cloth = Self {
            name,
            file: Arc::new(file),
            shape,
            unsewn,
            character,
            wrap,
            meets_all: node.get("collides_with").is_none() && !is_only_inferred(node),
            is_only_inferred: is_only_inferred(node),
            is_part_of_wearer: character
                .zip(node.get("mesh"))
                .is_some_and(|(own, mesh)| assets.is_from(mesh, &characters[own].file)),
            track,
            color: node.read("color", color)?.filter(|_| !is_mottled),
            region_faces,
            bending: Vec::new(),
            pin_sets: Vec::new(),
            keyed_maps: Keyed::default(),
            fade: node.read("fade", read_fade)?.unwrap_or_default(),
        };
        if !pending {
            cloth.read_directions(node, assets)?;
        }
        Ok(cloth)
    }

    /// Its sets of pins and its keyed maps.
    fn read_directions(&mut self, node: &Node, assets: &Assets) -> Parsed<()> {
        let placed = Placed::new(&self.file, self.track.placement.translation, Some(&self.shape));
        self.bending = placed.bending(node, assets)?;
        self.pin_sets = node.parts_of("pins").iter().map(|set| placed.pin_set(set)).collect::<Parsed<_>>()?;
        self.keyed_maps = Keyed::read(node, live_maps(node), |state| {
            let maps = placed.maps(state, assets)?;
            maps[0].check(self.file.mesh.positions.len()).map(|()| maps).map_err(|error| state.blame(error))
        })?;
        let mut moduli =
            node.parts_of("keys").iter().filter_map(|key| key.get("stiffness")).filter(|_| node.is_solid());
        moduli.find(|own| own.is_map()).map_or(Ok(()), |map| map.expected("one number in a solid's key"))
    }

    pub(crate) fn mesh_warnings(&self) -> Vec<String> {
        mesh_warnings(&self.name, &self.shape)
    }

    /// Reads the pins and maps again, and keeps the cooked geometry.
    pub(crate) fn read_anchors(&mut self, node: &Node, assets: &Assets) -> Parsed<()> {
        let is_posed = |own: &Influences| own.iter().next().is_some();
        let is_all_posed = self.wrap.is_some() && self.file.mesh.influences.iter().all(is_posed);
        if node.get("cache").is_some() && !is_all_posed {
            return Err(node.error(
                "only the pins that this cloth started with follow its `cache`; to change them as it runs, start it with \
                 `max_distance = inf`",
            ));
        }
        self.shape = anchored(&self.shape, node, &self.file, self.track.placement.translation, assets)?;
        self.read_directions(node, assets)
    }

    /// The weight of the simulation at a time, if the scene fades it.
    pub(crate) fn weight_at(&self, time: f64) -> Option<f32> {
        let next = self.fade.partition_point(|key| key[0] <= time);
        let from = self.fade.get(next.saturating_sub(1))?;
        let to = self.fade.get(next).filter(|_| next > 0);
        Some(to.map_or(from[1], |to| from[1] + (to[1] - from[1]) * (time - from[0]) / (to[0] - from[0])) as f32)
    }
}

/// Those that mark parts of a mesh that the scene puts at `offset`. A pattern has no such mesh until it is sewn, and
/// those of a solid wait for its particles.
fn marked_options(node: &Node, file: Option<&MeshFile>, offset: Vec3, assets: &Assets) -> Parsed<CookOptions> {
    let merge_distance = trims::merge_distance(node)?.unwrap_or(0.0);
    // Each region must be there for its parameters' sake.
    let regions = vec![Default::default(); node.parts_of("regions").len()];
    let mut options = CookOptions { merge_distance, regions, ..CookOptions::default() };
    let Some(file) = file else { return Ok(options) };
    let placed = Placed::new(file, offset, None);
    options.bending_stiffness = placed.bending(node, assets)?;
    if !node.is_solid() {
        (options.pins, options.maps, _) = placed.anchors(node, assets)?;
        if !options.regions.is_empty() {
            options.regions = Selector(vec![Elements::of_sheet(file, offset)]).regions(node, assets)?;
        }
    }
    Ok(options)
}

fn read_fade(node: &Node) -> Parsed<Vec<[f64; 2]>> {
    let fade: Vec<[f64; 2]> = node.list(|key| key.array(|part| part.within(0.0, 1e9)))?;
    if !fade.is_sorted_by(|a, b| a[0] < b[0]) || fade.iter().any(|key| key[1] > 1.0) {
        return node.expected("pairs of a time and a weight from 0 to 1, in order of time");
    }
    Ok(fade)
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
