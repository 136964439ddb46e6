//! Fills and cooks a `[[solid]]`.

use glam::{Mat4, Vec3};

use super::regions::{Elements, Selector};
use crate::cook::ClothShape;
use crate::desc::CookOptions;
use crate::formats::{Flaws, MeshFile};
use crate::mesh::{Nearest, TetMesh};
use crate::scene::file::{Data, Node, Parsed, modulus_of_map, placement};
use crate::scene::objects::assets::Assets;
use crate::scene::objects::maps::check_readable;

/// Vellum's name for the direction of the fibres.
const USUAL_DIRECTION: &str = "materialW";

fn tetrahedra(node: &Node, file: &MeshFile, assets: &mut Assets) -> Parsed<TetMesh> {
    let size = node.read("element_size", Node::number)?;
    Ok(match size {
        None if !file.tetrahedra.is_empty() => TetMesh::new(file.mesh.positions.clone(), file.tetrahedra.clone()),
        _ => {
            // The lattice lies along the mesh's own axes, where its flat sides are likely to be.
            let (mut upright, turn) = (file.mesh.clone(), Mat4::from_quat(placement(node)?.rotation));
            upright.transform(turn.transpose());
            let mut solid = TetMesh::fill(&upright, size).map_err(|error| node.blame(error))?;
            solid.transform(turn);
            let open = file.mesh.report().map_err(|error| node.blame(error))?.boundary_edges;
            assets.warnings.extend(
                (open > 0).then(|| format!("a solid's surface has {open} open edge(s), and is filled as if closed")),
            );
            solid
        }
    })
}

/// At each centre, the direction of the nearest segment of a curve: a list of placed points, or the lines of a mesh that
/// is placed as the solid is.
fn along_curve(curve: &Node, centres: &[Vec3], place: Mat4, assets: &mut Assets) -> Parsed<Vec<Vec3>> {
    let (points, mut segments): (Vec<Vec3>, Vec<[u32; 2]>) = if let Data::List(items) = &curve.data {
        (curve.list(Node::vector)?, (1..items.len() as u32).map(|end| [end - 1, end]).collect())
    } else {
        let file = assets.source(curve)?.part;
        (file.mesh.positions.iter().map(|&at| place.transform_point3(at)).collect(), file.segments)
    };
    segments.retain(|&[a, b]| points[a as usize] != points[b as usize]);
    if segments.is_empty() {
        return curve.expected("two or more different points, or a mesh that has lines");
    }
    let nearest = Nearest::new(&points, segments.into_iter().map(|[a, b]| [a, b, b]).collect());
    let direction = |&centre: &Vec3| {
        let [a, b, _] = nearest.sample(centre, Vec3::ZERO).vertices;
        points[b as usize] - points[a as usize]
    };
    Ok(centres.iter().map(direction).collect())
}

/// For each vertex, in the mesh's own axes.
fn own_directions(node: &Node, file: &MeshFile) -> Parsed<Vec<Vec3>> {
    let count = file.mesh.positions.len();
    match &node.data {
        Data::Text(name) if name == "color" && !file.colors.is_empty() => {
            check_readable(node, file, Flaws::COLOR).map(|()| file.colors.iter().map(|own| own.truncate()).collect())
        }
        Data::Text(name) => file.attribute(name, true).map_err(|problem| node.error(problem)),
        Data::List(items) if items.iter().any(Node::is_map) => {
            let own = node.list(Node::vector)?;
            if own.len() != file.vertex_count {
                return node.expected(&format!("one direction, or one for each of {} vertices", file.vertex_count));
            }
            Ok((0..count as u32).map(|vertex| own[file.original(vertex) as usize]).collect())
        }
        _ => Ok(vec![node.vector()?; count]),
    }
}

/// For each tetrahedron: the direction of one set of fibres, times their factor. `place` put the mesh in the scene.
fn fiber_set(set: &Node, selector: &Selector, place: Mat4, assets: &mut Assets) -> Parsed<Vec<Vec3>> {
    let spread = |elements: &Elements, own: Vec<Vec3>| {
        elements.means(&own.into_iter().map(|own| place.transform_vector3(own).normalize_or_zero()).collect::<Vec<_>>())
    };
    let (first, chosen) = (&selector.0[0], selector.select(set)?);
    first.placed.some_of(set, &chosen)?;
    let directions = match set.get("direction") {
        Some(table @ Node { data: Data::Table(_), .. }) => {
            table.allow(["curve"])?;
            along_curve(table.require("curve")?, first.placed.further_points(), place, assets)?
        }
        Some(node) => selector.find(|elements| own_directions(node, elements.file).map(|own| spread(elements, own)))?,
        None => {
            let usual = |elements| Some(spread(elements, elements.file.attribute(USUAL_DIRECTION, true).ok()?));
            selector.0.iter().find_map(usual).unwrap_or_else(|| vec![place.z_axis.truncate(); chosen.len()])
        }
    };
    let factors = set.read("map", |map| selector.find(|elements| elements.map(map, assets)))?.unwrap_or_default();
    let factor = |element: usize| f32::from(chosen[element]) * factors.get(element).map_or(1.0, |own| own.max(0.0));
    Ok(directions.into_iter().enumerate().map(|(element, own)| own.normalize_or_zero() * factor(element)).collect())
}

/// `matrix` scaled and turned the `mesh` and the `surface` that it carries, and the scene puts them at `offset`.
pub(super) fn cook(
    node: &Node,
    (mesh, surface): (&MeshFile, Option<&MeshFile>),
    (matrix, offset): (Mat4, Vec3),
    mut options: CookOptions,
    assets: &mut Assets,
) -> Parsed<ClothShape> {
    let solid = tetrahedra(node, mesh, assets)?;
    solid.check().map_err(|error| node.blame(error))?;
    surface.map_or(Ok(()), |own| own.mesh.check()).map_err(|error| node.blame(error))?;
    let files = surface.into_iter().chain([mesh]);
    let selector = Selector(files.map(|file| Elements::of_solid(file, offset, &solid)).collect());
    let (place, unsaid) = (Mat4::from_translation(offset) * matrix, [node.emptied()]);
    let sets = Some(node.parts_of("fiber")).filter(|sets| !sets.is_empty()).unwrap_or(&unsaid);
    options.fiber_sets = sets.iter().map(|set| fiber_set(set, &selector, place, assets)).collect::<Parsed<_>>()?;
    options.regions = selector.regions(node, assets)?;
    if let Some(map) = node.get("stiffness").filter(|own| own.is_map()) {
        if !options.elements.stiffness.is_empty() {
            return map.expected("one number beside `elements.stiffness`");
        }
        let (moduli, modulus) = (selector.find(|elements| elements.map(map, assets))?, modulus_of_map(map)?);
        options.elements.stiffness = moduli.into_iter().map(|own| own / modulus).collect();
    }
    ClothShape::cook_solid(&solid, Some(&surface.unwrap_or(mesh).mesh), &options).map_err(|error| node.blame(error))
}
