//! An FBX's base colours and textures. They only affect pictures, so faults are warnings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::formats::mesh_file::{MeshFile, Paint};
use crate::formats::picture::{decode_picture, load_picture};
use crate::formats::source::Inputs;
use crate::picture::Picture;

pub(super) struct Materials<'a> {
    scene: &'a ufbx::Scene,
    inputs: &'a Inputs,
    folder: &'a Path,
    /// By the name of their file, and its contents if those are embedded.
    pictures: HashMap<(&'a str, &'a [u8]), Option<Arc<Picture>>>,
}

impl<'a> Materials<'a> {
    pub fn new(scene: &'a ufbx::Scene, inputs: &'a Inputs, folder: &'a Path) -> Self {
        let materials = Self { scene, inputs, folder, pictures: HashMap::new() };
        // No output may replace one of them, whether or not it is read.
        scene.textures.iter().filter_map(|own| materials.path_of(own)).for_each(|path| inputs.note(&path));
        materials
    }

    /// Where the file says, or else beside it: its paths are often those of another machine.
    fn path_of(&self, texture: &ufbx::Texture) -> Option<PathBuf> {
        let names = [&texture.relative_filename, &texture.absolute_filename].map(|name| name.replace('\\', "/"));
        let bare = names.iter().filter_map(|name| name.rsplit('/').next());
        let candidates = [names[0].as_str()].into_iter().chain(bare).filter(|name| !name.is_empty());
        candidates.map(|name| self.folder.join(name)).find(|path| self.inputs.exists(path))
    }

    fn picture(&mut self, texture: &'a ufbx::Texture, warnings: &mut Vec<String>) -> Option<Arc<Picture>> {
        let (name, path, inputs) = (&*texture.filename, self.path_of(texture), self.inputs);
        let load = || {
            let picture = match path {
                _ if !texture.content.is_empty() => decode_picture(&texture.content),
                Some(path) => load_picture(inputs, &path).map_err(|error| error.message),
                None => Err("is not there; put it beside the FBX".into()),
            };
            picture
                .inspect_err(|why| warnings.push(format!("texture `{name}` is left out: it {why}")))
                .ok()
                .map(Arc::new)
        };
        self.pictures.entry((name, &texture.content)).or_insert_with(load).clone()
    }

    /// With a paint for each material. Only the textures that a face has are read.
    pub fn painted(&mut self, mut file: MeshFile) -> MeshFile {
        let used: HashSet<u32> = file.paint_of.iter().flatten().copied().collect();
        for material in &self.scene.materials {
            let base = &material.pbr.base_color;
            let texture = base.texture.as_deref().and_then(|own| own.file_textures.iter().next());
            let texture = texture.filter(|_| used.contains(&material.element.typed_id));
            let picture = texture.and_then(|own| self.picture(own, &mut file.warnings));
            let color = DVec3::new(base.value_vec4.x, base.value_vec4.y, base.value_vec4.z).as_vec3();
            // A texture takes the colour's place.
            let color = if base.has_value && color.is_finite() && picture.is_none() { color } else { Vec3::ONE };
            file.paints.push(Paint::new(material.element.name.to_string(), color, picture));
        }
        file
    }
}
