//! `drapery view`: the window and its event loop.

mod document;
mod editor;
mod files;
mod orbit;
mod panel;
mod screen;
mod tools;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use drapery::scene::{Scene, gallery};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};

use self::editor::Editor;
use self::screen::Screen;
use crate::ViewArgs;

/// How often a window that shows nothing looks for work.
const IDLE: std::time::Duration = std::time::Duration::from_millis(50);

struct App {
    args: ViewArgs,
    adapter: Option<String>,
    /// Until the window opens.
    scene: Option<Scene>,
    open: Option<(Screen, Editor)>,
    drawn: u32,
    outcome: Result<()>,
}

pub fn run(args: ViewArgs, adapter: Option<&str>) -> Result<()> {
    let no_display =
        |_| anyhow!("there is no display to open a window on; use `drapery render SCENE -o picture.gif` instead");
    let events = EventLoop::new().map_err(no_display)?;
    let first = gallery().next().map(|(name, _)| PathBuf::from(name));
    let scene = Scene::open(&args.scene.clone().or(first).unwrap_or_default())?;
    let mut app =
        App { args, adapter: adapter.map(String::from), scene: Some(scene), open: None, drawn: 0, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

impl App {
    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some((screen, editor)) = &mut self.open else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let shown = screen.frame(editor)?;
                crate::run::check_health()?;
                if self.args.trace {
                    crate::print(editor.trace(shown))?;
                }
                self.drawn += u32::from(shown);
                if self.args.frames.is_some_and(|frames| self.drawn >= frames) {
                    events.exit();
                }
                if !shown {
                    std::thread::sleep(IDLE);
                }
            }
            _ => editor.handle(event, screen.offer(event)),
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
        let opened = Screen::open(events, self.adapter.as_deref()).and_then(|screen| {
            let editor = Editor::new(scene, screen.gpu.clone(), screen.format)?;
            self.open = Some((screen, editor));
            Ok(())
        });
        self.stop_on(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        let outcome = self.handle(events, &event);
        self.stop_on(events, outcome);
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        self.open.iter().for_each(|(screen, _)| screen.window.request_redraw());
    }

    /// The surface must go while its display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
