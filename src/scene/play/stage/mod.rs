//! Draws a running scene.

mod materials;

use glam::{Mat4, Vec3};

use self::materials::{GREY, of_body, of_cloth};
use super::framing::level_height;
use super::playback::Playback;
use crate::desc::Shape;
use crate::error::Result;
use crate::gpu::Readback;
use crate::mesh::Vertex;
use crate::picture::Picture;
use crate::render::{Draw, Material, Model, Renderer, View};

/// The strain that the heat map shows as full red.
const HOT_STRAIN: f32 = 0.1;

/// A renderer with the models of one scene.
#[derive(Debug)]
pub struct Stage {
    queue: wgpu::Queue,
    renderer: Renderer,
    models: Models,
}

#[derive(Debug, Default)]
struct Models {
    /// For each cloth: its own, and then one in each colour of its wearer's crowd.
    cloths: Vec<Vec<Model>>,
    /// The fabrics that those were made for.
    presets: Vec<Vec<Option<&'static str>>>,
    /// With the body's normals at rest.
    characters: Vec<Option<(Model, Vec<Vec3>)>>,
    /// The body of each squad of a crowd.
    squads: Vec<Model>,
    /// With the shape that each was made for.
    colliders: Vec<(Shape, Model)>,
}

/// From blue at 0 through green to red at 1.
pub(crate) fn heat(share: f32) -> [u8; 4] {
    let share = share.min(1.0);
    [share * 2.0 - 0.8, 1.0 - (share * 2.4 - 1.0).abs(), 0.7 - share * 2.0, 1.0]
        .map(|part| (255.0 * part.clamp(0.01, 1.0)) as u8)
}

fn solved_vertices(playback: &Playback) -> Result<Vec<wgpu::BufferSlice<'_>>> {
    playback.handles_and_copies().into_iter().map(|(_, id)| playback.solver().vertices(id)).collect()
}

impl Stage {
    /// Uploads the scene's meshes and textures, for targets of `format`.
    pub fn new(
        playback: &Playback,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let renderer = Renderer::new(device, queue, format);
        let mut stage = Self { queue: queue.clone(), renderer, models: Models::default() };
        stage.load(playback).map(|()| stage)
    }

    /// Takes the meshes of another scene.
    pub(crate) fn load(&mut self, playback: &Playback) -> Result<()> {
        let (scene, mut models) = (playback.scene(), Models::default());
        let body_of = |character: usize| {
            let body = scene.characters[character].visible_faces();
            self.renderer.model(&body.mesh, &of_body(&body))
        };
        for (index, character) in scene.characters.iter().enumerate() {
            let model = (!character.visible_faces().mesh.faces.is_empty()).then(|| body_of(index)).transpose()?;
            models.characters.push(model.map(|model| (model, character.file.mesh.shading_normals())));
        }
        let shown = playback.squads.iter().filter(|squad| models.characters[squad.character].is_some());
        models.squads = shown.map(|squad| body_of(squad.character)).collect::<Result<_>>()?;
        let colliders = playback.world_colliders();
        for own in &scene.mesh_colliders {
            models
                .colliders
                .push((colliders[own.collider].0, self.renderer.model(&own.file.mesh, &of_body(&own.file))?));
        }
        self.models = models;
        self.follow_fabrics(playback)
    }

    /// A cloth's fabric can change while it runs.
    pub(crate) fn follow_fabrics(&mut self, playback: &Playback) -> Result<()> {
        let scene = playback.scene();
        if self.models.presets != scene.settings.presets {
            let models_of = |index: usize| {
                let (cloth, mesh) = (&scene.cloths[index], scene.cloths[index].shape.mesh());
                let dyes = cloth.character.iter().flat_map(|&wearer| &scene.characters[wearer].crowd.colors);
                let colors = [None].into_iter().chain(dyes.copied().map(Some));
                colors.map(|color| self.renderer.model(mesh, &of_cloth(scene, index, color))).collect()
            };
            self.models.cloths = (0..scene.cloths.len()).map(models_of).collect::<Result<_>>()?;
            self.models.presets.clone_from(&scene.settings.presets);
        }
        Ok(())
    }

    /// Colours each cloth by its strain, from blue at none through green to red at 10%. No vertices take it off again.
    pub fn show_strain(&self, playback: &Playback, cloths: &[Vec<Vertex>]) -> Result<()> {
        for (index, cloth) in playback.scene().cloths.iter().enumerate() {
            let scale = playback.scene().transform(index, playback.time()).scale;
            let strains = cloths.get(index).map(|vertices| cloth.strain_by_vertex(scale, vertices)).unwrap_or_default();
            let mut tints: Vec<[u8; 4]> = strains.iter().map(|strain| heat(strain / HOT_STRAIN)).collect();
            tints.resize(cloth.shape.mesh().positions.len(), [0; 4]);
            self.tint(index, &tints)?;
        }
        Ok(())
    }

    pub(crate) fn tint(&self, cloth: usize, tints: &[[u8; 4]]) -> Result<()> {
        self.models.cloths[cloth][0].set_tints(&self.queue, tints)
    }

    /// `vertices` are those of [`Playback::handles_and_copies`].
    fn compose<T>(
        &mut self,
        playback: &Playback,
        view: &View,
        vertices: &[wgpu::BufferSlice],
        finish: impl FnOnce(&mut Renderer, &[Draw]) -> Result<T>,
    ) -> Result<T> {
        self.follow_fabrics(playback)?;
        let (scene, models) = (playback.scene(), &mut self.models);
        let colliders = playback.world_colliders().into_iter().zip(&scene.settings.colliders);
        let colliders: Vec<_> = colliders
            .filter_map(|(placed, source)| source.visible.then_some(placed))
            .filter(|(shape, matrix)| level_height(shape, matrix).is_none_or(|height| view.ground != Some(height)))
            .collect();
        // A mesh's model cannot be made again from its shape.
        models
            .colliders
            .retain(|(known, _)| matches!(known, Shape::Mesh(_)) || colliders.iter().any(|(shape, _)| shape == known));
        for (shape, _) in &colliders {
            if models.colliders.iter().all(|(known, _)| known != shape) {
                models.colliders.push((*shape, self.renderer.model(&shape.mesh(), &[(0, Material::new(GREY, 0.0))])?));
            }
        }
        let model_of =
            |shape: &Shape| models.colliders.iter().find(|(known, _)| known == shape).map(|(_, model)| model);
        for own in scene.mesh_colliders.iter().filter(|own| own.deforms()) {
            let posed = own.posed(Mat4::IDENTITY, playback.time());
            model_of(&playback.mesh_shape(own.collider))
                .map_or(Ok(()), |model| model.set_vertices(&self.queue, &posed))?;
        }
        let mut draws: Vec<Draw> =
            colliders.iter().filter_map(|(shape, matrix)| Some(Draw::rigid(model_of(shape)?, *matrix))).collect();
        let mut vertices = vertices.iter().copied();
        draws.extend(models.cloths.iter().zip(vertices.by_ref()).map(|(own, vertices)| Draw::cloth(&own[0], vertices)));
        for (character, model) in scene.characters.iter().zip(&models.characters) {
            let solved = character.bones.as_ref().and_then(|_| vertices.next());
            let Some((model, normals)) = model else { continue };
            if solved.is_none() {
                model.set_vertices(&self.queue, &character.skinned(&character.file.mesh, normals, playback.time()))?;
            }
            draws.push(solved.map_or(Draw::rigid(model, Mat4::IDENTITY), |solved| Draw::cloth(model, solved)));
        }
        let mut bodies = models.squads.iter();
        for squad in &playback.squads {
            if let Some((normals, body)) =
                models.characters[squad.character].as_ref().and_then(|own| Some((&own.1, bodies.next()?)))
            {
                let (mesh, posture) =
                    (&scene.characters[squad.character].file.mesh, squad.posture(scene, playback.time()));
                body.set_vertices(&self.queue, &mesh.posed(normals, &posture, Mat4::IDENTITY))?;
                draws.extend(
                    squad.members.iter().map(|own| Draw::rigid(body, squad.matrix(scene, own, playback.time()))),
                );
            }
            let worn = squad.members.iter().flat_map(|member| member.cloths.iter().map(|own| (member.number, own.0)));
            for ((number, cloth), vertices) in worn.zip(vertices.by_ref()) {
                let (own, dyed) = (&models.cloths[cloth][0], &models.cloths[cloth][1..]);
                let choice =
                    crc32fast::hash(&[number, cloth].map(|part| (part as u32).to_le_bytes()).concat()) as usize;
                draws.push(Draw::cloth(choice.checked_rem(dyed.len()).map_or(own, |choice| &dyed[choice]), vertices));
            }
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
        self.draw_from(encoder, target, (playback, &solved_vertices(playback)?), view)
    }

    /// The same, with other vertices than the solver's.
    pub(crate) fn draw_from(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        (playback, vertices): (&Playback, &[wgpu::BufferSlice]),
        view: &View,
    ) -> Result<()> {
        self.compose(playback, view, vertices, |renderer, draws| renderer.draw(encoder, target, view, draws))
    }

    /// As [`Renderer::picture`], of the scene as it is now.
    pub fn picture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        playback: &Playback,
        view: &View,
    ) -> Result<Readback<Result<Picture>>> {
        self.compose(playback, view, &solved_vertices(playback)?, |renderer, draws| {
            renderer.picture(encoder, size, view, draws)
        })
    }
}
