//! Sews a scene's patterns round what it has at its start.

use glam::Mat4;

use super::timeline::capsule_between;
use crate::desc::Shape;
use crate::dressing::sew;
use crate::formats::FileError;
use crate::mesh::{Face, Mesh, Surface, bounds};
use crate::scene::Scene;
use crate::scene::file::{Node, Owner, SceneShape};
use crate::scene::objects::{Assets, worn_by};

/// A collider is solid behind its faces.
fn facing_outwards(garment: &Mesh) -> Mesh {
    let surface = Surface::weld(garment);
    let (low, high) = bounds(surface.positions.iter().copied());
    let is_turned = surface.faces_towards(low.midpoint(high));
    let mut mesh = Mesh::new(surface.positions, surface.faces);
    mesh.faces.iter_mut().filter(|_| is_turned).for_each(Face::flip);
    mesh
}

impl Scene {
    /// A collider at time 0, unless it is a mesh.
    fn primitive_at_start(&self, collider: usize) -> Option<(Shape, Mat4)> {
        let source = &self.settings.colliders[collider];
        match source.shape {
            SceneShape::Primitive(shape) => Some((shape, source.track.at(0.0).matrix())),
            SceneShape::Pair([a, b]) => {
                Some(capsule_between([self.primitive_at_start(a)?, self.primitive_at_start(b)?]))
            }
            SceneShape::Mesh => None,
        }
    }

    /// What a cloth is sewn round, in the cloth's own space: its wearer in the fitting pose with the layers under it,
    /// or else the colliders but for planes and rooms.
    fn dummy(&self, index: usize) -> Mesh {
        if let Some(wearer) = self.cloths[index].character {
            let mut dummy = self.characters[wearer].as_fitted(self.characters[wearer].body.mesh.clone());
            let order = |cloth: usize| (self.settings.params[cloth].layer, cloth);
            for (other, cloth) in self.cloths.iter().enumerate().filter(|(_, own)| own.character == Some(wearer)) {
                if order(other) < order(index)
                    && self.meet_each_other([index, other])
                    && cloth.shape.geometry.body.is_sheet()
                {
                    dummy.append(&facing_outwards(&cloth.file.mesh));
                }
            }
            return dummy;
        }
        let (mut dummy, unplace) = (Mesh::default(), self.transform(index, 0.0).matrix().inverse());
        for (number, source) in self.settings.colliders.iter().enumerate() {
            if ![Owner::World, Owner::Cloth(index)].contains(&source.owner) {
                continue;
            }
            let loaded = self.mesh_colliders.iter().find(|mesh_collider| mesh_collider.collider == number);
            let (mut mesh, matrix) = match (loaded, self.primitive_at_start(number)) {
                (Some(room), _) if !room.open_air.is_empty() => continue,
                (Some(loaded), _) => (loaded.file.mesh.clone(), source.track.at(0.0).matrix()),
                (None, None | Some((Shape::Plane { .. }, _))) => continue,
                (None, Some((shape, matrix))) => (shape.mesh(), matrix),
            };
            mesh.transform(unplace * matrix);
            dummy.append(&mesh);
        }
        dummy
    }

    /// The scene with each pattern sewn. Only those cloths are cooked again, and only their wearers fitted again.
    pub(crate) async fn sewn(mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, FileError> {
        if self.cloths.iter().all(|cloth| cloth.unsewn.is_none()) {
            return Ok(self);
        }
        let (root, mut assets) = (Node::parse(&self.text, &self.path)?, Assets::new(&self.inputs, &self.path));
        let mut wearers = Vec::new();
        let mut inside_out: Vec<_> = root.tables("cloth")?.iter().enumerate().collect();
        inside_out.sort_by_key(|(index, _)| self.settings.params[*index].layer);
        for (index, node) in inside_out {
            let Some(unsewn) = self.cloths[index].unsewn.clone() else { continue };
            let sewn = sew(&unsewn.cutting, &self.dummy(index), &self.settings.params[index], device, queue)
                .await
                .map_err(|error| FileError::new(&self.path, error))?;
            let cloth = unsewn.cook(node, index, &self.mesh_colliders, &mut assets, &sewn)?;
            let outdated = self.cloths[index].mesh_warnings();
            self.warnings.retain(|warning| !outdated.contains(warning));
            self.warnings.extend(cloth.mesh_warnings());
            wearers.extend(cloth.character);
            self.cloths[index] = cloth;
        }
        for (index, node) in root.tables("character")?.iter().enumerate().filter(|(index, _)| wearers.contains(index)) {
            self.characters[index].finish(node, worn_by(&self.cloths, index))?;
        }
        self.relate(&root).map(|()| self)
    }
}
