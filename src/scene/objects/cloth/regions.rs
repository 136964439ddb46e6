//! Where a cloth's or a solid's `regions` lie.

use glam::Vec3;

use crate::desc::Region;
use crate::formats::{Group, MeshFile, Paint, is_same_name, suggest};
use crate::mesh::{Face, Sample, TetMesh};
use crate::scene::file::{Data, Node, Parsed};
use crate::scene::objects::assets::Assets;
use crate::scene::objects::maps::{Placed, by_group, gradient, narrow};

/// An element is in a region where the map is at least this.
const THRESHOLD: f32 = 0.5;

/// The faces of a sheet or the tetrahedra of a solid, as one file describes them.
pub(super) struct Elements<'a> {
    pub file: &'a MeshFile,
    /// Its further points are their centres.
    pub placed: Placed<'a>,
    /// With the places of its points on the file's mesh.
    solid: Option<(&'a TetMesh, Vec<Sample>)>,
}

fn centre(corners: &[u32], positions: &[Vec3]) -> Vec3 {
    corners.iter().map(|&corner| positions[corner as usize]).sum::<Vec3>() / corners.len() as f32
}

/// For each face, whether it is in one of the groups that a key names, or numbers.
fn faces_named(key: &Node, groups: &[Group], count: usize) -> Parsed<Vec<bool>> {
    let mut chosen = vec![false; count];
    for node in key.parts() {
        let name = if matches!(node.data, Data::Number(_)) { node.count()?.to_string() } else { node.text()?.into() };
        let mut named = groups.iter().filter(|group| is_same_name(&group.name, &name)).peekable();
        if named.peek().is_none() {
            let known = groups.iter().map(|group| &*group.name).collect::<std::collections::BTreeSet<_>>();
            return Err(node.error(format!("the mesh has no {} `{name}`; {}", key.key, suggest(&name, known))));
        }
        named.for_each(|group| chosen[group.faces.clone()].fill(true));
    }
    Ok(chosen)
}

impl<'a> Elements<'a> {
    pub fn of_sheet(file: &'a MeshFile, offset: Vec3) -> Self {
        let centres =
            file.mesh.faces.iter().map(|face| (centre(face.corners(), &file.mesh.positions), face.corners()[0]));
        Self { file, placed: Placed::with_centres(file, offset, centres), solid: None }
    }

    pub fn of_solid(file: &'a MeshFile, offset: Vec3, solid: &'a TetMesh) -> Self {
        let places = solid.places_on(&file.mesh);
        // A point inside is in no face, and so in no piece; the first face's corner stands for it.
        let near = |corner: u32| {
            if file.tetrahedra.is_empty() {
                places[corner as usize].vertices[0]
            } else {
                file.mesh.faces[0].corners()[0]
            }
        };
        let centres = solid.tetrahedra.iter().map(|corners| (centre(corners, &solid.positions), near(corners[0])));
        Self { file, placed: Placed::with_centres(file, offset, centres), solid: Some((solid, places)) }
    }

    /// For each element, the mean at its corners of a value that each vertex has.
    pub fn means<T: Copy + std::iter::Sum + std::ops::Mul<f32, Output = T>>(&self, values: &[T]) -> Vec<T> {
        let mean = |face: &Face| {
            face.corners().iter().map(|&at| values[at as usize]).sum::<T>() * (face.corners().len() as f32).recip()
        };
        match &self.solid {
            Some((solid, places)) => solid.means(places, values),
            None => self.file.mesh.faces.iter().map(mean).collect(),
        }
    }

    pub fn map(&self, node: &Node, assets: &Assets) -> Parsed<Vec<f32>> {
        match (node.get("gradient"), node.get("group")) {
            (Some(_), _) => gradient(node, self.placed.further_points()),
            (_, Some(group)) => by_group(node, &self.named(group)?),
            _ => self.placed.map(node, assets).map(|values| self.means(&values)),
        }
    }

    /// A tetrahedron goes with most of the surface that is nearest to its corners.
    fn under(&self, used: Vec<bool>) -> Vec<bool> {
        let values: Vec<f32> = used.into_iter().map(f32::from).collect();
        self.means(&values).into_iter().map(|mean| mean >= THRESHOLD).collect()
    }

    fn on_faces(&self, chosen: Vec<bool>) -> Vec<bool> {
        if self.solid.is_none() {
            return chosen;
        }
        let (mesh, mut used) = (&self.file.mesh, vec![false; self.file.mesh.positions.len()]);
        let faces = mesh.faces.iter().zip(chosen).filter(|(_, is_chosen)| *is_chosen);
        faces.flat_map(|(face, _)| face.corners()).for_each(|&corner| used[corner as usize] = true);
        self.under(used)
    }

    /// Those that one key names.
    fn named(&self, key: &Node) -> Parsed<Vec<bool>> {
        let file = self.file;
        let groups = match &*key.key {
            "material" => &file.materials,
            "primitive" => &file.primitives,
            _ => {
                let names = key.texts()?;
                let found = match &self.solid {
                    None => file.faces_in(&names),
                    Some((solid, _)) => file.vertices_in(&names).map(|used| {
                        let own = file.tetrahedra_in(&names).filter(|_| file.tetrahedra == solid.tetrahedra);
                        own.unwrap_or_else(|| self.under(used))
                    }),
                };
                return found.map_err(|problem| key.error(problem));
            }
        };
        faces_named(key, groups, file.mesh.faces.len()).map(|chosen| self.on_faces(chosen))
    }
}

/// An object's elements, as each of its files describes them: a solid may have a `surface` beside its `mesh`.
pub(super) struct Selector<'a>(pub Vec<Elements<'a>>);

impl Selector<'_> {
    /// What the first file that can give it gives.
    pub fn find<T>(&self, read: impl Fn(&Elements) -> Parsed<T>) -> Parsed<T> {
        self.0[1..].iter().fold(read(&self.0[0]), |found, own| found.or_else(|error| read(own).or(Err(error))))
    }

    /// For each element, whether it passes the table's names, `box` and `top`.
    pub fn select(&self, table: &Node) -> Parsed<Vec<bool>> {
        let first = &self.0[0];
        let mut chosen = first.placed.within(table)?.split_off(first.file.mesh.positions.len());
        for key in ["group", "node", "panel", "material", "primitive"].into_iter().filter_map(|key| table.get(key)) {
            narrow(&mut chosen, self.find(|elements| elements.named(key))?);
        }
        Ok(chosen)
    }

    pub fn regions(&self, object: &Node, assets: &Assets) -> Parsed<Vec<Region>> {
        let read = |table: &Node| {
            let mut chosen = self.select(table)?;
            if let Some(map) = table.read("map", |map| self.find(|elements| elements.map(map, assets)))? {
                narrow(&mut chosen, map.into_iter().map(|value| value >= THRESHOLD));
            }
            Ok(Region {
                grain: table.read("grain", Node::number)?,
                ..Region::new(self.0[0].placed.some_of(table, &chosen)?)
            })
        };
        object.parts_of("regions").iter().map(read).collect()
    }
}

/// Gives the faces of a sheet its `color`, and then those of its regions.
pub(super) fn paint(file: &mut MeshFile, object: &Node, regions: &[Region]) -> Parsed<()> {
    let whole = Region::new(0..file.mesh.faces.len() as u32);
    for (table, region) in [(object, &whole)].into_iter().chain(object.parts_of("regions").iter().zip(regions)) {
        let Some(color) = table.read("color", super::color)? else { continue };
        file.paint_of.resize(file.mesh.faces.len(), None);
        region.elements.iter().for_each(|&face| file.paint_of[face as usize] = Some(file.paints.len() as u32));
        let name = table.read("name", Node::text)?.map_or(format!("region{}", file.paints.len()), String::from);
        file.paints.push(Paint::new(name, color, None));
    }
    Ok(())
}
