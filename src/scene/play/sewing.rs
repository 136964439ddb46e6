//! Sews a scene's patterns round what it has at its start.

use super::stage::prop_mesh;
use crate::desc::Shape;
use crate::dressing::sew;
use crate::error::Result;
use crate::formats::FileError;
use crate::mesh::Mesh;
use crate::scene::Scene;
use crate::scene::file::Owner;
use crate::scene::objects::{Assets, SceneCloth};

impl Scene {
    /// What a cloth is sewn round, in the cloth's own space: its wearer at rest, or else the colliders but for planes.
    fn dummy(&self, index: usize) -> Mesh {
        if let Some(wearer) = self.cloths[index].character {
            return self.characters[wearer].body.mesh.clone();
        }
        let (mut dummy, unplace) = (Mesh::default(), self.transform(index, 0.0).matrix().inverse());
        for (number, source) in self.settings.colliders.iter().enumerate() {
            let acts = source.owner(self).is_ok_and(|owner| [Owner::World, Owner::Cloth(index)].contains(&owner));
            if acts && !matches!(source.collider.shape, Shape::Plane { .. }) {
                let mesh_collider = self.mesh_colliders.iter().find(|mesh_collider| mesh_collider.collider == number);
                let mut mesh = mesh_collider
                    .map_or_else(|| prop_mesh(&source.collider.shape), |mesh_collider| mesh_collider.file.mesh.clone());
                mesh.transform(unplace * source.track.at(0.0).matrix());
                dummy.append(&mesh);
            }
        }
        dummy
    }

    /// The scene with each pattern sewn.
    pub(crate) fn sewn(self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, FileError> {
        if self.cloths.iter().all(|cloth| cloth.unsewn.is_none()) {
            return Ok(self);
        }
        let sew = |(index, cloth): (usize, &SceneCloth)| {
            cloth
                .unsewn
                .as_ref()
                .map(|cutting| sew(cutting, &self.dummy(index), &self.settings.params[index], device, queue))
                .transpose()
        };
        let sewn = self.cloths.iter().enumerate().map(sew).collect::<Result<Vec<_>>>();
        Self::read(
            &self.text,
            Assets::new(&self.inputs, &self.path),
            &self.path,
            &sewn.map_err(|error| FileError::new(&self.path, error))?,
        )
    }
}
