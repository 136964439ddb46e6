//! Timestamps round a pass. Metal gives 0 for those of a pass that does nothing.

use wgpu::Backend;

/// A dispatch that does next to nothing, for a timed pass that has no other.
#[derive(Debug)]
pub(crate) struct Filler(wgpu::ComputePipeline);

impl Filler {
    /// `None` on a device that needs none. A browser may be on Metal.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let is_needed = device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
            && matches!(device.adapter_info().backend, Backend::Metal | Backend::BrowserWebGpu);
        is_needed.then(|| Self::compile(device))
    }

    fn compile(device: &wgpu::Device) -> Self {
        let (label, source) = ("drapery.filler", "@compute @workgroup_size(1) fn main() {}");
        Self(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: None,
            module: &super::shader(device, label, source.into()),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        }))
    }

    pub fn dispatch(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.0);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

/// Between two timestamps of `period` nanoseconds a tick. `None` if one was not written.
#[cfg(feature = "scene")]
pub(crate) fn milliseconds([start, end]: [u64; 2], period: f64) -> Option<f64> {
    end.checked_sub(start).filter(|_| start > 0).map(|ticks| ticks as f64 * period / 1e6)
}

#[cfg(all(test, feature = "scene"))]
#[test]
fn a_stamp_of_zero_is_no_figure() {
    let figures = [[0, 0], [0, 5000], [5000, 0], [1000, 5000]].map(|stamps| milliseconds(stamps, 500.0));
    assert_eq!(figures, [None, None, None, Some(2.0)]);
}

#[cfg(all(test, feature = "scene"))]
#[test]
fn a_filler_is_a_valid_dispatch_with_nothing_bound() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
    let adapter = adapter.expect("no adapter; install a GPU's driver, or Mesa's software one (mesa-vulkan-drivers)");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let mut encoder = device.create_command_encoder(&Default::default());
    Filler::compile(&device).dispatch(&mut encoder.begin_compute_pass(&Default::default()));
    queue.submit([encoder.finish()]);
    assert!(pollster::block_on(scope.pop()).is_none());
}
