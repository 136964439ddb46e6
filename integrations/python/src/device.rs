//! Opens each GPU once for the process, and keeps a fork or an exit from pulling it from under a run.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use drapery::scene::{Gpu, Playback, Run, Scene};
use drapery::wgpu;
use pyo3::prelude::*;

use crate::work::{self, Caller, Failure, Outcome};

/// The process that loaded the drivers. Their threads are not in a fork of it.
static OWNER: OnceLock<u32> = OnceLock::new();
/// Each with the text that it was chosen by.
static OPEN: Mutex<Vec<(String, Device)>> = Mutex::new(Vec::new());
/// Read while a driver is in use.
static IN_USE: RwLock<()> = RwLock::new(());

#[derive(Clone)]
pub struct Device {
    gpu: Gpu,
    /// The first error that it reported by itself, such as running out of memory.
    fault: Arc<OnceLock<String>>,
}

fn is_forked() -> bool {
    OWNER.get().is_some_and(|&owner| owner != std::process::id())
}

/// Hold this for as long as a GPU is worked with.
pub fn claim(caller: &Caller) -> Outcome<RwLockReadGuard<'static, ()>> {
    OWNER.get_or_init(std::process::id);
    if is_forked() {
        return Err(Failure::Other(
            "this process is a fork of one that has used the GPU; start workers with \
             `multiprocessing.get_context(\"spawn\")`"
                .into(),
        ));
    }
    let claim = IN_USE.read().unwrap_or_else(PoisonError::into_inner);
    caller.check().map(|()| claim)
}

impl Device {
    fn open(wanted: Option<&str>) -> Outcome<Self> {
        let (mut open, key) = (OPEN.lock().unwrap_or_else(PoisonError::into_inner), wanted.unwrap_or_default());
        open.retain(|own| own.1.fault.get().is_none());
        if let Some(known) = open.iter().find(|own| own.0 == key) {
            return Ok(known.1.clone());
        }
        let device = Self { gpu: Gpu::open(&Gpu::instance(), wanted, None)?, fault: Arc::default() };
        let [lost, failed] = [device.fault.clone(), device.fault.clone()];
        device
            .gpu
            .device
            .set_device_lost_callback(move |_, cause| _ = lost.set(format!("its device was lost: {cause}")));
        device.gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = failed.set(error.to_string())));
        open.push((key.into(), device.clone()));
        Ok(device)
    }

    /// The device's own report says more than what followed from it, and spoils what seemed to work.
    pub fn vouch<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        let failure =
            |fault| Failure::Other(format!("the GPU failed: {fault}\nTry a smaller scene, or another `adapter`."));
        self.fault.get().map(failure).map_or(outcome, Err)
    }
}

/// A run, and the device that it is on.
pub struct Running(Option<(Run, Device)>);

impl Running {
    /// Sews and pre-rolls. Needs a [`claim`].
    pub fn start(scene: Scene, adapter: Option<&str>, caller: &Caller) -> Outcome<Self> {
        let device = Device::open(adapter)?;
        let playback = caller.drive(Playback::start(scene, &device.gpu.device, &device.gpu.queue, |_, _| {}))?;
        let run = Run::new(device.gpu.clone(), device.vouch(playback.map_err(Failure::File))?);
        Ok(Self(Some((run, device))))
    }

    pub fn device(&self) -> Device {
        self.0.as_ref().expect("only a drop takes it").1.clone()
    }
}

impl Deref for Running {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.0.as_ref().expect("only a drop takes it").0
    }
}

impl DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Run {
        &mut self.0.as_mut().expect("only a drop takes it").0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // The driver would wait for threads that a fork does not have.
        std::mem::forget(self.0.take_if(|_| is_forked()));
    }
}

#[pyfunction]
pub fn adapter(py: Python, wanted: Option<String>) -> PyResult<String> {
    work::run(py, None, move |caller| claim(caller).and_then(|_claim| Ok(Device::open(wanted.as_deref())?.gpu.name())))
}

/// For Python's exit. A driver's own exit handlers would crash what is still running in it.
#[pyfunction]
pub fn shut_down(py: Python) {
    work::stop_all();
    if is_forked() {
        return;
    }
    py.detach(|| {
        let _alone = IN_USE.write();
        for (_, Device { gpu, .. }) in OPEN.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            _ = gpu.wait(gpu.queue.submit([]));
        }
    });
}
