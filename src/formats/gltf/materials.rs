//! A glTF's base colours and textures. They only affect pictures, so faults are warnings.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use serde_json::Value;

use super::accessor::Buffers;
use super::document::take;
use crate::formats::json::make_numbers_whole;
use crate::formats::mesh_file::{MeshFile, Paint};
use crate::formats::picture::decode_picture;
use crate::picture::Picture;

pub(super) struct Materials {
    materials: Value,
    textures: Value,
    images: Value,
    /// By their URI or view.
    pictures: HashMap<String, Option<Arc<Picture>>>,
}

fn numbers<const N: usize>(list: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|k| list[k].as_f64().map(|own| own as f32).filter(|own| own.is_finite()).unwrap_or(default))
}

fn entry<'a>(list: &'a Value, index: &Value) -> &'a Value {
    &list[index.as_u64().map_or(usize::MAX, |index| index as usize)]
}

impl Materials {
    /// Takes them out of the file's JSON.
    pub fn take(json: &mut Value) -> Self {
        let mut lists = ["materials", "textures", "images"].map(|key| take(json, key));
        lists.iter_mut().for_each(make_numbers_whole);
        let [materials, textures, images] = lists;
        Self { materials, textures, images, pictures: HashMap::new() }
    }

    pub fn count(&self) -> usize {
        self.materials.as_array().map_or(0, Vec::len)
    }

    /// Its own, or else its number.
    pub fn name(&self, material: usize) -> String {
        self.materials[material]["name"].as_str().map_or(material.to_string(), String::from)
    }

    fn surface(&self, material: Option<usize>) -> &Value {
        &self.materials[material.unwrap_or(usize::MAX)]["pbrMetallicRoughness"]
    }

    /// The set of UVs that a material's texture uses, and what is done to them.
    pub fn uvs(&self, material: Option<usize>) -> (u32, Option<Mat3>) {
        let texture = &self.surface(material)["baseColorTexture"];
        let place = &texture["extensions"]["KHR_texture_transform"];
        let set = place["texCoord"].as_u64().or(texture["texCoord"].as_u64()).unwrap_or(0);
        let [scale, offset] =
            [("scale", 1.0), ("offset", 0.0)].map(|(key, usual)| Vec2::from(numbers(&place[key], usual)));
        let angle = -place["rotation"].as_f64().unwrap_or(0.0) as f32;
        (set as u32, place.is_object().then(|| Mat3::from_scale_angle_translation(scale, angle, offset)))
    }

    fn picture(&mut self, material: usize, buffers: &Buffers, warnings: &mut Vec<String>) -> Option<Arc<Picture>> {
        let index = self.surface(Some(material))["baseColorTexture"].get("index")?;
        let (texture, image) = (index.clone(), entry(&self.images, &entry(&self.textures, index)["source"]));
        let load = || {
            let picture = buffers.image(image).and_then(|bytes| decode_picture(&bytes)).map(Arc::new);
            picture.inspect_err(|problem| warnings.push(format!("texture {texture} is left out: it {problem}"))).ok()
        };
        let key = image.get("uri").unwrap_or(&image["bufferView"]).to_string();
        self.pictures.entry(key).or_insert_with(load).clone()
    }

    /// Gives the file a paint for each material. Only the textures that a face has are read.
    pub fn paint(&mut self, file: &mut MeshFile, buffers: &Buffers) {
        self.images.as_array().into_iter().flatten().for_each(|image| buffers.note(image));
        let mut is_used = vec![false; self.count()];
        file.paint_of.iter().flatten().for_each(|&material| is_used[material as usize] = true);
        for (material, is_used) in is_used.into_iter().enumerate() {
            let color = Vec3::from(numbers(&self.surface(Some(material))["baseColorFactor"], 1.0));
            let picture = is_used.then(|| self.picture(material, buffers, &mut file.warnings)).flatten();
            file.paints.push(Paint { name: self.name(material), color, picture });
        }
    }
}
