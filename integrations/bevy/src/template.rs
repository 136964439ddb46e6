//! A cooked mesh, and what it was cooked from.

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::morph::MorphAttributes;
use bevy::prelude::*;
use drapery::{ClothShape, CookOptions, Proxy};

use crate::cloth::Pins;
use crate::convert::library_mesh;

/// What a cloth cannot change without starting again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub mesh: AssetId<Mesh>,
    /// The mesh that its weights come from.
    pub body: Option<AssetId<Mesh>>,
    /// Of those two.
    pub fingerprints: [u64; 2],
    pub is_skinned: bool,
    pub stretch: Vec3,
    pub proxy: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub geometry: Geometry,
    pub pins: Pins,
    pub max_distance: Vec<f32>,
    pub backstop: Vec<f32>,
}

/// What all cloths of one recipe share.
pub struct Template {
    pub recipe: Recipe,
    pub shape: ClothShape,
    /// What is drawn: the source, less all that Bevy would pose it by.
    mesh: Mesh,
    /// The one that moves most of the cloth.
    pub main_joint: usize,
}

impl Template {
    pub fn geometry(&self) -> Geometry {
        self.recipe.geometry
    }

    pub fn cook(recipe: &Recipe, source: &Mesh, wearer: Option<&Mesh>) -> Result<Self, String> {
        let Geometry { is_skinned, stretch, proxy, .. } = recipe.geometry;
        let (mut mesh, mut options) = (library_mesh(source)?, CookOptions::default());
        options.pins = recipe.pins.among(&mesh.positions)?;
        (options.maps.max_distance, options.maps.backstop) = (recipe.max_distance.clone(), recipe.backstop.clone());
        options.proxy = proxy.map_or(Proxy::None, Proxy::Vertices);
        if !is_skinned {
            mesh.influences.clear();
        } else if let Some(wearer) = wearer {
            let body = library_mesh(wearer).map_err(|problem| format!("its wearer cannot be read: {problem}"))?;
            mesh.transfer_weights(&body).map_err(|error| error.to_string())?;
        }
        if stretch != Vec3::ONE {
            mesh.transform(Mat4::from_scale(stretch));
        }
        let cook = |options: &_| ClothShape::cook(&mesh, options).map_err(|error| error.to_string());
        let mut shape = cook(&options)?;
        // The library would subdivide a coarse mesh, and Bevy's has no room for the new vertices.
        if shape.mesh().positions.len() > mesh.positions.len() {
            options.proxy = Proxy::None;
            shape = cook(&options)?;
        }
        Ok(Self { recipe: recipe.clone(), shape, mesh: unposed(source), main_joint: main_joint(&mesh) })
    }

    /// With motion vectors it has a morph target, for the way back to the last frame.
    pub fn drawn(&self, has_motion: bool) -> Mesh {
        let mut mesh = self.mesh.clone();
        if has_motion {
            mesh.set_morph_targets(vec![MorphAttributes::default(); mesh.count_vertices()]);
        }
        mesh
    }
}

fn unposed(source: &Mesh) -> Mesh {
    let mut mesh = Mesh::new(source.primitive_topology(), RenderAssetUsages::RENDER_WORLD);
    let skinning = [Mesh::ATTRIBUTE_JOINT_INDEX.id, Mesh::ATTRIBUTE_JOINT_WEIGHT.id];
    for (attribute, values) in source.attributes().filter(|own| !skinning.contains(&own.0.id)) {
        mesh.insert_attribute(*attribute, values.clone());
    }
    source.indices().into_iter().for_each(|indices| mesh.insert_indices(indices.clone()));
    mesh.final_uv_ranges = source.final_uv_ranges;
    mesh
}

fn main_joint(mesh: &drapery::Mesh) -> usize {
    let mut sums = HashMap::<u16, f32>::new();
    for (joint, weight) in mesh.influences.iter().flat_map(|own| own.iter()) {
        *sums.entry(joint).or_default() += weight;
    }
    sums.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0))).map_or(0, |heaviest| heaviest.0.into())
}
