//! Binds a cloth to its own `cache`, or to the cached body that its `pins` follow.

use std::sync::Arc;

use glam::Mat4;

use crate::animation::Track;
use crate::formats::{MeshFile, is_same_name};
use crate::scene::file::{Node, Parsed};
use crate::scene::objects::SceneMeshCollider;
use crate::scene::objects::assets::Assets;
use crate::scene::objects::cached_body::{CacheOwner, CachedBody, Wrap};
use crate::scene::objects::maps::Placed;

fn followed<'a>(set: &Node, bodies: &'a [SceneMeshCollider]) -> Option<&'a SceneMeshCollider> {
    let name = set.get("follow").filter(|_| set.get("character").is_none())?.text().ok()?;
    bodies.iter().find(|body| body.cache.is_some() && is_same_name(&body.name, name))
}

fn holds_for_good(set: &Node) -> bool {
    ["from", "until", "strength", "keys"].iter().all(|key| set.get(key).is_none())
}

/// The pose of the vertices that are not pinned matters only where particles take theirs from several vertices, or are
/// held near it.
fn needs_whole_pose(node: &Node) -> bool {
    let tables = || node.parts_of("keys").iter().chain([node]);
    node.is_solid()
        || ["proxy", "max_distance", "backstop"].iter().any(|key| tables().any(|own| own.get(key).is_some()))
}

/// A cloth's own `cache`. It puts the mesh, which `matrix` has placed, in its first pose.
pub(super) fn read_cache(
    node: &Node,
    file: &mut MeshFile,
    matrix: Mat4,
    assets: &mut Assets,
) -> Parsed<Option<CachedBody>> {
    let Some(cache) = node.get("cache") else { return Ok(None) };
    if let Some(rival) = ["character", "pattern"].into_iter().find_map(|key| node.get(key)) {
        return Err(rival.error(format!("a `cache` says where every vertex is; remove it, or `{}`", rival.key)));
    }
    if file.cooked.is_some() {
        return Err(cache.error("a cooked cloth cannot take its shape from a `cache`; name its mesh instead"));
    }
    CachedBody::read(cache, file, matrix, assets).map(Some)
}

/// `fixed` are the cloth's `pin`s. Its track goes with them, as a worn cloth's does with its wearer. `None` if
/// nothing goes by the cache.
pub(super) fn bind_to_own(
    node: &Node,
    (file, cache): (&mut MeshFile, CachedBody),
    track: &mut Track,
    fixed: &[u32],
    bodies: &[SceneMeshCollider],
) -> Parsed<Option<Wrap>> {
    let sets = node.parts_of("pins");
    if let Some((set, body)) = sets.iter().find_map(|set| Some((set, followed(set, bodies)?))) {
        return Err(set.error(format!("pins follow both their own `cache` and that of {}; keep one", body.name)));
    }
    let mut follows = vec![needs_whole_pose(node) || node.get("fade").is_some(); file.mesh.positions.len()];
    let placed = Placed::new(file, track.placement.translation, None);
    let held = sets.iter().map(|set| Ok(placed.pin_set(set)?.vertices)).collect::<Parsed<Vec<_>>>()?;
    held.iter().flatten().chain(fixed).for_each(|&vertex| follows[vertex as usize] = true);
    if !follows.contains(&true) {
        return Ok(None);
    }
    let mut wrap = Wrap::new(CacheOwner::Cloth(track.clone()), &Arc::new(cache), Mat4::IDENTITY);
    if !fixed.is_empty() {
        *track = std::mem::take(track).with_travel(wrap.body.travel(Mat4::IDENTITY, fixed));
    }
    wrap.bind_to_itself(&mut file.mesh, &follows).map(|()| Some(wrap)).map_err(|error| node.blame(error))
}

/// `fixed` are the cloth's `pin`s, and gain those that always follow the body. If nothing else holds it, it is as good as
/// worn, and its track goes with the body.
pub(super) fn read(
    node: &Node,
    (file, surface): (&mut MeshFile, Option<&mut MeshFile>),
    track: &mut Track,
    fixed: &mut Vec<u32>,
    bodies: &[SceneMeshCollider],
) -> Parsed<Option<Wrap>> {
    let sets = node.parts_of("pins");
    let mut following = sets.iter().filter_map(|set| Some((set, followed(set, bodies)?)));
    let Some((first, body @ SceneMeshCollider { cache: Some(cache), .. })) = following.next() else { return Ok(None) };
    if let Some((set, other)) = following.find(|(_, other)| other.collider != body.collider) {
        return Err(set.error(format!("pins follow the caches of both {} and {}; keep one", body.name, other.name)));
    }
    if node.is_rope() || node.get("character").is_some() {
        return Err(first.error("the pins of a rope or of a worn cloth cannot follow a cache; follow a joint instead"));
    }
    let mut follows = vec![needs_whole_pose(node); file.mesh.positions.len()];
    fixed.iter().for_each(|&vertex| follows[file.original(vertex) as usize] = false);
    let (place, is_tied) = (track.at(0.0), !fixed.is_empty());
    let mut mark = |set: &Node, value: bool| {
        let pins = Placed::new(file, track.placement.translation, None).pin_set(set)?;
        pins.vertices.iter().for_each(|&vertex| follows[vertex as usize] = value);
        fixed.extend(pins.vertices.into_iter().filter(|_| value && holds_for_good(set)));
        Parsed::Ok(())
    };
    let stays = |set: &&Node| set.get("follow").or(set.get("character")).is_none();
    if !node.is_solid() {
        sets.iter().filter(stays).try_for_each(|set| mark(set, false))?;
        sets.iter().filter(|set| followed(set, bodies).is_some()).try_for_each(|set| mark(set, true))?;
    }
    if !is_tied && sets.iter().all(|set| followed(set, bodies).is_some()) && sets.iter().any(holds_for_good) {
        let all = Vec::from_iter(0..body.file.vertex_count as u32);
        *track = std::mem::take(track).with_travel(cache.travel(body.first_place.matrix(), &all));
    }
    let chosen: Vec<bool> = (0..follows.len() as u32).map(|vertex| follows[file.original(vertex) as usize]).collect();
    let mut wrap = Wrap::new(CacheOwner::Collider(body.collider), cache, (body.first_place.inverse() * place).matrix());
    let all = surface.as_ref().map(|own| vec![true; own.mesh.positions.len()]);
    for (mesh, chosen) in [(file, chosen)].into_iter().chain(surface.zip(all)) {
        wrap.bind(&mut mesh.mesh, &chosen, &body.file.mesh).map_err(|error| first.blame(error))?;
    }
    Ok(Some(wrap))
}
