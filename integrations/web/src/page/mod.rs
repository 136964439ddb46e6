//! Runs the viewer on a canvas. `page/main.ts` has the rest of the page.

mod benchmark;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use drapery::scene::Gpu;
use drapery::viewer::Viewer;
use drapery::viewer::winit::application::ApplicationHandler;
use drapery::viewer::winit::event::WindowEvent;
use drapery::viewer::winit::event_loop::{ActiveEventLoop, EventLoop};
use drapery::viewer::winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use drapery::viewer::winit::window::{Window, WindowId};
use drapery::{Solver, wgpu};
use js_sys::{Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::HtmlCanvasElement;

use crate::Result;

/// A browser may go on asking for frames that a slow GPU has not yet drawn, and the controls would lag behind them.
const MOST_FRAMES_AHEAD: u32 = 2;

#[derive(Default)]
struct Shared {
    window: Option<Arc<Window>>,
    viewer: Option<Viewer>,
    is_suspended: bool,
}

struct App {
    /// Until there is a window on it, and then the function that says so.
    canvas: Option<(HtmlCanvasElement, Function)>,
    shared: Rc<RefCell<Shared>>,
    queue: wgpu::Queue,
    frames_ahead: Arc<AtomicU32>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((canvas, done)) = self.canvas.take() else { return };
        let window = events.create_window(Window::default_attributes().with_canvas(Some(canvas)));
        self.shared.borrow_mut().window = window.ok().map(Arc::new);
        _ = done.call0(&JsValue::NULL);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Shared { viewer: Some(viewer), is_suspended, .. } = &mut *self.shared.borrow_mut() else { return };
        if event != WindowEvent::RedrawRequested {
            return viewer.handle(&event);
        }
        if !*is_suspended && self.frames_ahead.load(Ordering::Relaxed) < MOST_FRAMES_AHEAD && viewer.frame() {
            let ahead = self.frames_ahead.clone();
            ahead.fetch_add(1, Ordering::Relaxed);
            self.queue.on_submitted_work_done(move || _ = ahead.fetch_sub(1, Ordering::Relaxed));
        }
        viewer.window().request_redraw();
    }
}

#[wasm_bindgen]
pub struct Page {
    gpu: Gpu,
    instance: wgpu::Instance,
    shared: Rc<RefCell<Shared>>,
}

impl Page {
    fn with_viewer<T>(&self, act: impl FnOnce(&mut Viewer) -> T) -> Result<T> {
        self.shared.borrow_mut().viewer.as_mut().map(act).ok_or_else(|| JsError::new("no scene is open yet"))
    }
}

#[wasm_bindgen]
impl Page {
    /// With the limits that suit the solver, or else with WebGPU's defaults.
    pub async fn open(has_default_limits: bool) -> Result<Page> {
        let instance = crate::instance();
        let adapter = crate::find_adapter(&instance).await?;
        let limits = if has_default_limits { wgpu::Limits::default() } else { Solver::limits(&adapter) };
        Ok(Self { gpu: Gpu::request(adapter, limits).await?, instance, shared: Rc::default() })
    }

    #[wasm_bindgen(unchecked_return_type = "GPUDevice")]
    pub fn device(&self) -> JsValue {
        self.gpu.device.as_webgpu().map(JsValue::from).unwrap_or_default()
    }

    /// Starts the gallery scene of this name, or else the first. `progress` is told the share of its pre-roll that is done.
    pub async fn show(&self, canvas: HtmlCanvasElement, name: Option<String>, progress: Function) -> Result<()> {
        let (mut events, mut canvas) = (Some(EventLoop::new()?), Some(canvas));
        let has_window = Promise::new(&mut |done, _| {
            let (canvas, queue) = (canvas.take().zip(Some(done)), self.gpu.queue.clone());
            let app = App { canvas, shared: self.shared.clone(), queue, frames_ahead: Arc::default() };
            events.take().map(|events| events.spawn_app(app)).unwrap_or_default();
        });
        _ = JsFuture::from(has_window).await;
        let window = self.shared.borrow().window.clone().ok_or_else(|| JsError::new("the canvas cannot be used"))?;
        let surface = self.instance.create_surface(window.clone())?;
        let mut names = drapery::scene::gallery().map(|entry| entry.0).peekable();
        let first = names.peek().copied().unwrap_or_default();
        let known = names.find(|own| Some(*own) == name.as_deref());
        let scene = Viewer::read_scene(Path::new(known.unwrap_or(first)))?;
        let report =
            |done: u32, steps: u32| _ = progress.call1(&JsValue::NULL, &(f64::from(done) / f64::from(steps)).into());
        let mut viewer = Viewer::open(window, surface, self.gpu.clone(), scene, report).await?;
        // The viewer then says what is wrong with the name.
        name.filter(|_| known.is_none()).inspect(|name| viewer.open_path(Path::new(name)));
        viewer.window().request_redraw();
        self.shared.borrow_mut().viewer = Some(viewer);
        Ok(())
    }

    pub fn open_files(&self, names: Vec<String>, contents: Vec<Uint8Array>) -> Result<()> {
        let files = names.into_iter().map(Into::into).zip(contents.iter().map(Uint8Array::to_vec)).collect();
        self.with_viewer(|viewer| viewer.open_files(files))
    }

    /// The scene's text, with the edits.
    pub fn export(&self) -> Result<String> {
        Ok(self.with_viewer(Viewer::export)??)
    }

    /// The viewer's state, as JSON.
    pub fn trace(&self) -> Result<String> {
        self.with_viewer(|viewer| viewer.trace())
    }

    pub fn suspend(&self, is_suspended: bool) {
        self.shared.borrow_mut().is_suspended = is_suspended;
    }

    /// Calls `add_row` with each row's cells, the heading's first. It stops once that returns `false`.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn benchmark(
        &self,
        #[wasm_bindgen(unchecked_param_type = "(cells: string[]) => boolean")] add_row: Function,
    ) -> Promise {
        let gpu = self.gpu.clone();
        let add_row =
            move |cells: Vec<String>| add_row.call1(&JsValue::NULL, &cells.into()).is_ok_and(|more| more.is_truthy());
        future_to_promise(async move {
            benchmark::run(&gpu, add_row).await.map(|()| JsValue::UNDEFINED).map_err(Into::into)
        })
    }
}
