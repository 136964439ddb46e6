//! The Rust side of the npm package or, with the `page` feature, of the viewer's page.

#![cfg(target_family = "wasm")]

#[cfg(not(feature = "page"))]
mod package;
#[cfg(feature = "page")]
mod page;

use drapery::wgpu;
use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsError>;

#[wasm_bindgen(start)]
fn log_panics() {
    console_error_panic_hook::set_once();
}

async fn find_adapter(instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let advice = "this browser's WebGPU finds no GPU; turn on hardware acceleration, or update the graphics driver";
    instance.request_adapter(&options).await.map_err(|_| JsError::new(advice))
}

/// On the browser's own WebGPU.
fn instance() -> wgpu::Instance {
    let backends = wgpu::Backends::BROWSER_WEBGPU;
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() })
}
