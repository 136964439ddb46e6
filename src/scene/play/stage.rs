//! Draws a running scene.

use glam::{Mat4, Vec3, vec3};

use super::framing::level_height;
use super::playback::Playback;
use crate::desc::Shape;
use crate::error::Result;
use crate::formats::MeshFile;
use crate::gpu::Readback;
use crate::mesh::{Mesh, Vertex};
use crate::picture::Picture;
use crate::render::{Draw, Material, Model, Renderer, View};

/// Linear RGB, for cloths with no colour of their own.
const PALETTE: [Vec3; 5] = [
    vec3(0.5, 0.035, 0.045),
    vec3(0.03, 0.14, 0.4),
    vec3(0.65, 0.36, 0.04),
    vec3(0.04, 0.28, 0.17),
    vec3(0.25, 0.07, 0.33),
];
const GREY: Vec3 = vec3(0.42, 0.41, 0.39);
/// The strain that the heat map shows as full red.
const HOT_STRAIN: f32 = 0.1;

/// A renderer with the models of one scene.
#[derive(Debug)]
pub struct Stage {
    queue: wgpu::Queue,
    renderer: Renderer,
    cloths: Vec<Model>,
    /// With the body's normals at rest.
    characters: Vec<Option<(Model, Vec<Vec3>)>>,
    /// With the shape that each was made for.
    colliders: Vec<(Shape, Model)>,
}

/// A run of triangles for each paint. `mesh` may be the file's mesh subdivided, which keeps the order of faces.
fn materials(file: &MeshFile, mesh: &Mesh, fallback: Vec3, sheen: f32) -> Vec<(usize, Material)> {
    let parts = mesh.faces.len() / file.mesh.faces.len().max(1);
    let faces: Vec<_> = file
        .mesh
        .faces
        .iter()
        .enumerate()
        .map(|(at, face)| (file.paint_of.get(at).copied().flatten(), face.corners().len() - 2))
        .collect();
    let run = |run: &[(Option<u32>, usize)]| {
        let paint = run[0].0.map(|paint| &file.paints[paint as usize]);
        let material = paint.map_or(Material::new(fallback, sheen), |paint| Material {
            color: paint.color,
            picture: paint.picture.clone(),
            sheen,
        });
        (parts * run.iter().map(|face| face.1).sum::<usize>(), material)
    };
    faces.chunk_by(|a, b| a.0 == b.0).map(run).collect()
}

impl Stage {
    /// Uploads the scene's meshes and textures, for targets of `format`.
    pub fn new(
        playback: &Playback,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let (scene, renderer) = (playback.scene(), Renderer::new(device, queue, format));
        let mut stage =
            Self { queue: queue.clone(), renderer, cloths: Vec::new(), characters: Vec::new(), colliders: Vec::new() };
        for (cloth, fallback) in scene.cloths.iter().zip(PALETTE.into_iter().cycle()) {
            let painted = materials(&cloth.file, cloth.shape.mesh(), fallback, 1.0);
            let painted = if painted.is_empty() { vec![(0, Material::new(fallback, 1.0))] } else { painted };
            let materials = cloth.color.map_or(painted, |color| vec![(0, Material::new(color, 1.0))]);
            stage.cloths.push(stage.renderer.model(cloth.shape.mesh(), &materials)?);
        }
        for character in &scene.characters {
            let body = &character.visible_faces();
            let model = (!body.mesh.faces.is_empty())
                .then(|| stage.renderer.model(&body.mesh, &materials(body, &body.mesh, GREY, 0.0)));
            stage.characters.push(model.transpose()?.map(|model| (model, character.file.mesh.shading_normals())));
        }
        let colliders = playback.world_colliders();
        for mesh_collider in &scene.mesh_colliders {
            let mesh = &mesh_collider.file.mesh;
            stage.colliders.push((
                colliders[mesh_collider.collider].0,
                stage.renderer.model(mesh, &materials(&mesh_collider.file, mesh, GREY, 0.0))?,
            ));
        }
        Ok(stage)
    }

    /// Colours each cloth by its strain, from blue at none through green to red at 10%. No vertices take it off again.
    pub fn show_strain(&self, playback: &Playback, cloths: &[Vec<Vertex>]) -> Result<()> {
        for (index, (model, cloth)) in self.cloths.iter().zip(&playback.scene().cloths).enumerate() {
            let heat = |strain: &f32| {
                let heat = (strain / HOT_STRAIN).min(1.0);
                [heat * 2.0 - 0.8, 1.0 - (heat * 2.4 - 1.0).abs(), 0.7 - heat * 2.0, 1.0]
                    .map(|part| (255.0 * part.clamp(0.01, 1.0)) as u8)
            };
            let (mesh, scale) = (cloth.shape.mesh(), playback.scene().transform(index, playback.time()).scale);
            let tints =
                cloths.get(index).map(|vertices| cloth.strain_by_vertex(scale, vertices).iter().map(heat).collect());
            model.set_tints(&self.queue, &tints.unwrap_or_else(|| vec![[0; 4]; mesh.positions.len()]))?;
        }
        Ok(())
    }

    fn compose<T>(
        &mut self,
        playback: &Playback,
        view: &View,
        finish: impl FnOnce(&mut Renderer, &[Draw]) -> Result<T>,
    ) -> Result<T> {
        let scene = playback.scene();
        let colliders = playback.world_colliders().into_iter().zip(&scene.settings.colliders);
        let colliders: Vec<_> = colliders
            .filter_map(|(placed, source)| source.visible.then_some(placed))
            .filter(|(shape, matrix)| level_height(shape, matrix).is_none_or(|height| view.ground != Some(height)))
            .collect();
        // A mesh's model cannot be made again from its shape.
        self.colliders
            .retain(|(known, _)| matches!(known, Shape::Mesh(_)) || colliders.iter().any(|(shape, _)| shape == known));
        for (shape, _) in &colliders {
            if self.colliders.iter().all(|(known, _)| known != shape) {
                self.colliders.push((*shape, self.renderer.model(&shape.mesh(), &[(0, Material::new(GREY, 0.0))])?));
            }
        }
        let model_of = |shape: &Shape| self.colliders.iter().find(|(known, _)| known == shape).map(|(_, model)| model);
        for own in scene.mesh_colliders.iter().filter(|own| own.deforms()) {
            let posed = own.posed(Mat4::IDENTITY, playback.time());
            model_of(&playback.mesh_shape(own.collider))
                .map_or(Ok(()), |model| model.set_vertices(&self.queue, &posed))?;
        }
        let mut draws: Vec<Draw> =
            colliders.iter().filter_map(|(shape, matrix)| Some(Draw::rigid(model_of(shape)?, *matrix))).collect();
        for ((character, model), object) in scene.characters.iter().zip(&self.characters).zip(scene.cloths.len()..) {
            let Some((model, normals)) = model else { continue };
            if let Some(bones) = playback.handle(object) {
                draws.push(Draw::cloth(model, playback.solver().vertices(bones)?));
                continue;
            }
            model.set_vertices(&self.queue, &character.skinned(&character.file.mesh, normals, playback.time()))?;
            draws.push(Draw::rigid(model, Mat4::IDENTITY));
        }
        for (model, &cloth) in self.cloths.iter().zip(playback.cloths()) {
            draws.push(Draw::cloth(model, playback.solver().vertices(cloth)?));
        }
        finish(&mut self.renderer, &draws)
    }

    /// Records the scene as it is now into `target`, once a submission.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        playback: &Playback,
        view: &View,
    ) -> Result<()> {
        self.compose(playback, view, |renderer, draws| renderer.draw(encoder, target, view, draws))
    }

    /// As [`Renderer::picture`], of the scene as it is now.
    pub fn picture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        playback: &Playback,
        view: &View,
    ) -> Result<Readback<Result<Picture>>> {
        self.compose(playback, view, |renderer, draws| renderer.picture(encoder, size, view, draws))
    }
}
