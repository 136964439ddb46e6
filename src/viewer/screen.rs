//! The window's surface, and egui on top of it.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::Vec2;
use wgpu::CurrentSurfaceTexture;
use winit::event::WindowEvent;
use winit::window::Window;

use super::editor::Editor;
use super::panel;
use super::picture::Canvas;
use crate::scene::Gpu;

pub struct Screen {
    pub window: Arc<Window>,
    gpu: Gpu,
    /// The sRGB view of the surface, which the scene is drawn into.
    format: wgpu::TextureFormat,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    canvas: Canvas,
}

impl Screen {
    pub fn new(window: Arc<Window>, surface: wgpu::Surface<'static>, editor: &Editor) -> Result<Self> {
        let gpu = &editor.gpu;
        let mut config = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .context("this adapter cannot draw to a window; try another with --adapter")?;
        let has_srgb_twin = |format: &wgpu::TextureFormat| format.add_srgb_suffix() != format.remove_srgb_suffix();
        config.format =
            surface.get_capabilities(&gpu.adapter).formats.into_iter().find(has_srgb_twin).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let format = config.format.add_srgb_suffix();
        config.view_formats = Vec::from_iter((format != config.format).then_some(format));
        let context = egui::Context::default();
        // A slow frame between a press and its release must not spoil the click.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, None, None, None);
        let painter = egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
        let canvas = Canvas::new(editor, format)?;
        Ok(Self { window, gpu: gpu.clone(), format, surface, config, configured: false, input, painter, canvas })
    }

    /// Shows an event to the panel, and returns whether it is for a text field or a popup. `pointer` is in pixels.
    pub fn offer(&mut self, event: &WindowEvent, pointer: Vec2) -> bool {
        let is_taken = self.input.on_window_event(&self.window, event).consumed;
        // egui would answer for where the pointer was in the last frame, and a finger does not hover first.
        let pixel = match event {
            WindowEvent::Touch(touch) => egui::pos2(touch.location.x as f32, touch.location.y as f32),
            WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. } => egui::pos2(pointer.x, pointer.y),
            _ => return is_taken,
        };
        let context = self.input.egui_ctx();
        context
            .layer_id_at(pixel / context.pixels_per_point())
            .is_some_and(|layer| layer.order != egui::Order::Background)
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let (size, largest) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = (size.width.min(largest), size.height.min(largest));
        if size.0 == 0 || size.1 == 0 {
            return None;
        }
        if !self.configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height, self.configured) = (size.0, size.1, true);
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.configured = matches!(
            current,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match current {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => Some(frame),
            _ => None,
        }
    }

    /// Returns whether anything was shown: a hidden or empty window shows nothing.
    pub fn frame(&mut self, editor: &mut Editor) -> bool {
        let Some(frame) = self.acquire() else { return false };
        editor.size = Vec2::new(self.config.width as f32, self.config.height as f32);
        editor.take_reports();
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| panel::show(ui, editor));
        editor.update();
        self.input.handle_platform_output(&self.window, output.platform_output);
        let (gpu, painter, pixels_per_point) = (&self.gpu, &mut self.painter, output.pixels_per_point);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| painter.update_texture(&gpu.device, &gpu.queue, id, delta));
        }
        let shapes = context.tessellate(output.shapes, pixels_per_point);
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [self.config.width, self.config.height], pixels_per_point };
        let target =
            frame.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(self.format), ..Default::default() });
        gpu.submit(|encoder| {
            self.canvas.show(editor, encoder, &target);
            painter.update_buffers(&gpu.device, &gpu.queue, encoder, &shapes, &screen);
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
                view: &target,
                depth_slice: None,
                resolve_target: None,
                ops,
            })];
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("panel"),
                color_attachments,
                ..Default::default()
            });
            painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
        });
        output.textures_delta.free.drain().for_each(|id| painter.free_texture(&id));
        gpu.queue.present(frame);
        true
    }
}
