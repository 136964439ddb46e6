//! `[[attachment]]`.

use crate::desc::{Attachment, ClothId};
use crate::error::check_vertex;
use crate::formats::find_name;
use crate::mesh::Nearest;
use crate::scene::Scene;
use crate::scene::file::{ATTACHMENT_KEYS, Node, Parsed};

#[derive(Clone, Debug)]
pub(crate) struct SceneAttachment {
    pub cloths: [usize; 2],
    vertices: Vec<[u32; 2]>,
    length: f32,
    closing_speed: f32,
    strength: f32,
}

impl SceneAttachment {
    pub fn read(node: &Node, scene: &Scene) -> Parsed<Self> {
        node.allow(ATTACHMENT_KEYS)?;
        let names = || scene.cloths.iter().map(|cloth| cloth.name.as_str());
        let cloths = node.require("cloths")?.array(|wanted| {
            let name = wanted.text()?;
            find_name(name, names()).map_err(|advice| wanted.error(format!("there is no cloth `{name}`; {advice}")))
        })?;
        let pair = |pair: &Node| {
            let vertices: [u32; 2] = pair.array(Node::count)?;
            let check = |(&vertex, cloth): (&u32, usize)| {
                check_vertex("`vertices`", vertex, scene.cloths[cloth].file.vertex_count)
            };
            vertices.iter().zip(cloths).try_for_each(check).map(|()| vertices).map_err(|error| pair.error(error))
        };
        let vertices = match (node.get("vertices"), node.get("within")) {
            (Some(pairs), None) => pairs.list(pair)?,
            (None, Some(reach)) if cloths[0] != cloths[1] => near_pairs(scene, cloths, reach.within(0.0, 1e7)? as f32),
            _ => return Err(node.error("an attachment needs either `vertices` or, between two cloths, `within`")),
        };
        if vertices.is_empty() {
            return Err(node.error("this attachment joins no vertices; list some, or raise `within`"));
        }
        Attachment::check_size(vertices.len()).map_err(|error| node.error(error))?;
        let number = |key, default: f32, most| {
            Ok(node.read(key, |number| number.within(0.0, most))?.map_or(default, |number| number as f32))
        };
        Ok(Self {
            cloths,
            vertices,
            length: number("length", 0.0, 1e7)?,
            closing_speed: number("closing_speed", 1.0, 1e3)?,
            strength: number("strength", f32::INFINITY, f64::INFINITY)?,
        })
    }

    /// The vertices that it holds of one cloth.
    pub fn vertices_of(&self, cloth: usize) -> impl Iterator<Item = u32> {
        self.vertices
            .iter()
            .flat_map(|ends| ends.iter().zip(self.cloths))
            .filter(move |end| end.1 == cloth)
            .map(|end| *end.0)
    }

    pub fn between(&self, ids: &[ClothId]) -> Attachment {
        let Self { length, closing_speed, strength, .. } = *self;
        Attachment {
            length,
            closing_speed,
            strength,
            cloths: self.cloths.map(|cloth| ids[cloth]),
            vertices: self.vertices.clone(),
        }
    }
}

/// Each vertex of the first cloth with the nearest of the second, where that is within `reach`.
fn near_pairs(scene: &Scene, cloths: [usize; 2], reach: f32) -> Vec<[u32; 2]> {
    let [first, second] = cloths.map(|cloth| {
        let place = scene.transform(cloth, 0.0);
        scene.cloths[cloth].file.mesh.positions.iter().map(|&at| place.apply(at)).collect::<Vec<_>>()
    });
    let nearest = Nearest::among(&second, 0..second.len() as u32);
    let own = first.iter().take(scene.cloths[cloths[0]].file.vertex_count).zip(0..);
    let pairs = own.map(|(&at, vertex)| [vertex, nearest.point(at)]);
    pairs.filter(|&[a, b]| first[a as usize].distance(second[b as usize]) <= reach).collect()
}
