//! `drapery view`: the window and its event loop.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::Window;

use crate::cli::ViewArgs;
use crate::scene::{Gpu, Scene, gallery};
use crate::viewer::Viewer;

/// How often a window that shows nothing looks for work.
const IDLE: std::time::Duration = std::time::Duration::from_millis(50);
const SHORTEST_FRAME: std::time::Duration = std::time::Duration::from_millis(8);

struct App {
    args: ViewArgs,
    adapter: Option<String>,
    /// Until the window opens.
    scene: Option<Scene>,
    viewer: Option<Viewer>,
    drawn: u32,
    outcome: Result<()>,
}

pub fn run(args: ViewArgs, adapter: Option<&str>) -> Result<()> {
    let no_display =
        |_| anyhow!("there is no display to open a window on; use `drapery render SCENE -o picture.gif` instead");
    let events = EventLoop::new().map_err(no_display)?;
    let first = gallery().next().map(|(name, _)| PathBuf::from(name));
    let scene = Viewer::read_scene(&args.scene.clone().or(first).unwrap_or_default())?;
    let mut app =
        App { args, adapter: adapter.map(String::from), scene: Some(scene), viewer: None, drawn: 0, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

impl App {
    fn open(&self, events: &ActiveEventLoop, scene: Scene) -> Result<Viewer> {
        let attributes =
            Window::default_attributes().with_title("drapery").with_inner_size(winit::dpi::LogicalSize::new(1280, 800));
        let (window, instance) = (Arc::new(events.create_window(attributes)?), Gpu::instance());
        let surface = instance
            .create_surface(window.clone())
            .context("no GPU driver can draw to this window; install one, or use `drapery render`")?;
        let gpu =
            Gpu::open(&instance, self.adapter.as_deref(), Some(&surface)).inspect(crate::cli::run::watch_device)?;
        Ok(Viewer::start(window, surface, gpu, scene)?)
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(viewer) = &mut self.viewer else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let start = std::time::Instant::now();
                let shown = viewer.frame();
                crate::cli::run::check_health()?;
                if self.args.trace {
                    crate::cli::print(viewer.trace())?;
                }
                self.drawn += u32::from(viewer.has_started()? && shown);
                if self.args.frames.is_some_and(|frames| self.drawn >= frames) {
                    events.exit();
                }
                // Where nothing waits for the display, drawing flat out would starve the simulation.
                std::thread::sleep(if shown { SHORTEST_FRAME.saturating_sub(start.elapsed()) } else { IDLE });
            }
            _ => viewer.handle(event),
        }
        Ok(())
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(scene) = self.scene.take() else { return };
        events.set_control_flow(ControlFlow::Poll);
        let opened = self.open(events, scene).map(|viewer| self.viewer = Some(viewer));
        self.stop_on(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        let outcome = self.handle(events, &event);
        self.stop_on(events, outcome);
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        self.viewer.iter().for_each(|viewer| viewer.window().request_redraw());
    }

    /// The surface must go while its display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}
