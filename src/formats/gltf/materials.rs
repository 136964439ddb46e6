//! A glTF's materials and textures. They only affect pictures, so faults are warnings.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use serde_json::Value;

use super::accessor::Buffers;
use super::document::take;
use crate::formats::json::make_numbers_whole;
use crate::formats::mesh_file::{Finish, MeshFile, Paint};
use crate::formats::picture::decode_picture;
use crate::picture::Picture;

/// Nothing is blended, so a material that asks for that is cut at this alpha.
const BLEND_CUTOFF: f32 = 0.3;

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

    fn picture(&mut self, texture: &Value, buffers: &Buffers, warnings: &mut Vec<String>) -> Option<Arc<Picture>> {
        let index = texture.get("index")?;
        let (texture, image) = (index.clone(), entry(&self.images, &entry(&self.textures, index)["source"]));
        let load = || {
            let picture = buffers.image(image).and_then(|bytes| decode_picture(&bytes)).map(Arc::new);
            picture.inspect_err(|problem| warnings.push(format!("texture {texture} is left out: it {problem}"))).ok()
        };
        let key = image.get("uri").unwrap_or(&image["bufferView"]).to_string();
        self.pictures.entry(key).or_insert_with(load).clone()
    }

    /// A mesh keeps one set of UVs, so a texture on another set than the base colour's is left out.
    fn finish(&mut self, material: usize, buffers: &Buffers, warnings: &mut Vec<String>) -> Finish {
        let (own, set) = (self.materials[material].clone(), u64::from(self.uvs(Some(material)).0));
        let surface = &own["pbrMetallicRoughness"];
        let textures = [
            &own["normalTexture"],
            &surface["metallicRoughnessTexture"],
            &own["occlusionTexture"],
            &own["emissiveTexture"],
        ];
        let maps = textures.map(|texture| {
            (texture["texCoord"].as_u64().unwrap_or(0) == set)
                .then(|| self.picture(texture, buffers, warnings))
                .flatten()
        });
        let factor = |value: &Value, usual| value.as_f64().map_or(usual, |own| own.clamp(0.0, 1.0) as f32);
        // A factor is meant to be masked by its texture, and is wrong without it.
        let [has_metal, has_emission] = [1, 3].map(|map| maps[map].is_some() || textures[map].is_null());
        Finish {
            roughness: factor(&surface["roughnessFactor"], 1.0),
            metallic: if has_metal { factor(&surface["metallicFactor"], 1.0) } else { 0.0 },
            emission: if has_emission { Vec3::from(numbers(&own["emissiveFactor"], 0.0)) } else { Vec3::ZERO },
            alpha_cutoff: match own["alphaMode"].as_str() {
                Some("MASK") => factor(&own["alphaCutoff"], 0.5),
                Some("BLEND") => BLEND_CUTOFF,
                _ => 0.0,
            },
            maps,
        }
    }

    /// Gives the file a paint for each material. Only the textures that a face has are read.
    pub fn paint(&mut self, file: &mut MeshFile, buffers: &Buffers) {
        self.images.as_array().into_iter().flatten().for_each(|image| buffers.note(image));
        let mut is_used = vec![false; self.count()];
        file.paint_of.iter().flatten().for_each(|&material| is_used[material as usize] = true);
        for (material, is_used) in is_used.into_iter().enumerate() {
            let color = Vec3::from(numbers(&self.surface(Some(material))["baseColorFactor"], 1.0));
            let texture = self.surface(Some(material))["baseColorTexture"].clone();
            let picture = is_used.then(|| self.picture(&texture, buffers, &mut file.warnings)).flatten();
            let finish = is_used.then(|| self.finish(material, buffers, &mut file.warnings));
            file.paints.push(Paint { name: self.name(material), color, picture, finish });
        }
    }
}
