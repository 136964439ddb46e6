//! The picture of the scene. It is drawn again only when it would differ, which leaves the GPU to the simulation.

use std::sync::Arc;

use anyhow::Result;
use wgpu::util::TextureBlitter;

use super::editor::Editor;
use super::simulation::Frame;
use crate::gpu::{self, Readback};
use crate::render::{Camera, texture_descriptor};
use crate::scene::{Overlay, Stage, Timer};

/// What is drawn over the scene.
#[derive(Clone, Default, PartialEq)]
pub struct Shown {
    pub overlays: Vec<Overlay>,
    pub strain: bool,
}

/// All that a picture depends on, but for its frame.
#[derive(PartialEq)]
struct Subject {
    /// The editor's generation, and the document's revision.
    scene: [u64; 2],
    camera: Camera,
    shown: Shown,
    /// A cloth and one of its maps.
    painted: Option<(usize, &'static str)>,
}

pub struct Canvas {
    stage: Stage,
    /// The editor's, when the stage was loaded.
    generation: u64,
    blitter: TextureBlitter,
    texture: Option<wgpu::TextureView>,
    drawn: Option<(Subject, Arc<Frame>)>,
    timer: Option<Timer>,
    timing: Option<Readback<Vec<f64>>>,
}

impl Editor {
    /// Milliseconds for each of the solver's stages, and for drawing.
    pub fn times(&self) -> Vec<f64> {
        let solver = self.document.shown.as_ref().map_or(&[][..], |frame| &frame.times);
        solver.iter().copied().chain(self.drawing_time.filter(|_| !solver.is_empty())).collect()
    }
}

impl Canvas {
    pub fn new(editor: &Editor, format: wgpu::TextureFormat) -> Result<Self> {
        let gpu = &editor.gpu;
        Ok(Self {
            stage: Stage::new(&editor.document.puppet, &gpu.device, &gpu.queue, format)?,
            generation: editor.generation,
            blitter: TextureBlitter::new(&gpu.device, format),
            texture: None,
            drawn: None,
            timer: Timer::new(gpu),
            timing: None,
        })
    }

    pub fn show(&mut self, editor: &mut Editor, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let (device, size) = (editor.gpu.device.clone(), target.texture().size());
        self.texture.take_if(|own| own.texture().size() != size).inspect(|_| self.drawn = None);
        let texture = self.texture.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let descriptor =
                texture_descriptor([size.width, size.height], target.texture().format().add_srgb_suffix(), usage);
            device.create_texture(&descriptor).create_view(&Default::default())
        });
        let texture = texture.clone();
        let outcome = self.draw(editor, encoder, &texture);
        editor.report(outcome);
        self.blitter.copy(&device, encoder, &texture, target);
    }

    fn draw(
        &mut self,
        editor: &mut Editor,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        if let Some(times) = self.timing.as_ref().map(Readback::poll).transpose()?.flatten() {
            (editor.drawing_time, self.timing) = (times.last().copied(), None);
        }
        let (document, Some(frame)) = (&editor.document, editor.document.shown.clone()) else { return Ok(()) };
        let subject = Subject {
            scene: [editor.generation, document.revision],
            camera: editor.camera(),
            shown: editor.shown.clone(),
            painted: editor.brush.is_on.then_some((editor.selected, editor.brush.stroke.map)),
        };
        if self.drawn.as_ref().is_some_and(|drawn| drawn.0 == subject && Arc::ptr_eq(&drawn.1, &frame)) {
            return Ok(());
        }
        let (puppet, cloths, mut view) = (&document.puppet, document.cloths(), document.view.clone());
        if std::mem::replace(&mut self.generation, editor.generation) != editor.generation {
            self.stage.load(puppet)?;
        }
        (view.camera, view.fog, view.more_fog) = (subject.camera, puppet.fog(), puppet.more_fog());
        view.lines = subject.shown.overlays.iter().flat_map(|&overlay| puppet.overlay(overlay, cloths)).collect();
        self.stage.follow_fabrics(puppet)?;
        self.stage.show_strain(puppet, if subject.shown.strain { cloths } else { &[] })?;
        if let Some((cloth, map)) = subject.painted.filter(|own| own.0 < cloths.len()) {
            self.stage.tint(cloth, &super::tools::colors(document.scene(), cloth, map))?;
        }
        self.drawn = Some((subject, frame.clone()));

        let all = [&frame.vertices.concat()[..], &[Default::default()]].concat();
        let buffer = gpu::filled_buffer(
            &editor.gpu.device,
            "drapery.frame",
            bytemuck::cast_slice(&all),
            wgpu::BufferUsages::VERTEX,
        );
        let starts = frame
            .vertices
            .iter()
            .scan(0, |next, own| Some(std::mem::replace(next, *next + size_of_val(&own[..]) as u64)));
        let slices = Vec::from_iter(starts.map(|start| buffer.slice(start..)));
        let mut draw = |encoder: &mut _| self.stage.draw_from(encoder, target, (puppet, &slices), &view);
        let Some(timer) = self.timer.as_ref().filter(|_| self.timing.is_none()) else { return Ok(draw(encoder)?) };
        let (drawn, timing) = timer.time(encoder, false, draw);
        self.timing = Some(timing);
        Ok(drawn?)
    }
}
