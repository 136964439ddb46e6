//! A bake of the open scene, on a thread of its own.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use crate::scene::{Draft, Gpu};

#[derive(Default)]
struct Shared {
    /// Frames that are done, and of how many.
    frames: [AtomicU32; 2],
    is_cancelled: AtomicBool,
}

pub struct Baking {
    pub output: PathBuf,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<()>>>,
}

#[cfg(not(target_family = "wasm"))]
fn bake(draft: &Draft, gpu: Gpu, output: &std::path::Path, shared: &Shared) -> Result<()> {
    use crate::scene::{Bake, Playback, Run};
    let playback = Playback::new(draft.read()?, &gpu.device, &gpu.queue)?;
    Bake::default().write(&mut Run::new(gpu, playback), output, |_, frame, last| {
        shared.frames.iter().zip([frame, last]).for_each(|(own, count)| own.store(count, Relaxed));
        anyhow::ensure!(!shared.is_cancelled.load(Relaxed), "the bake was cancelled, and nothing was written");
        Ok(())
    })
}

impl Baking {
    #[cfg(not(target_family = "wasm"))]
    pub fn start(draft: Draft, gpu: &Gpu, output: PathBuf) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        let (own, path, gpu) = (shared.clone(), output.clone(), gpu.clone());
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(move || bake(&draft, gpu, &path, &own))?;
        Ok(Self { output, shared, thread: Some(thread) })
    }

    #[cfg(target_family = "wasm")]
    pub fn start(_: Draft, _: &Gpu, _: PathBuf) -> Result<Self> {
        Err(anyhow!("a browser cannot bake; save the scene, and use `drapery bake`"))
    }

    pub fn frames(&self) -> [u32; 2] {
        self.shared.frames.each_ref().map(|own| own.load(Relaxed))
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Relaxed);
    }

    /// Once, when it has ended.
    pub fn outcome(&mut self) -> Option<Result<()>> {
        let thread = self.thread.take_if(|thread| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(anyhow!("the bake stopped unexpectedly"))))
    }
}

/// Waits, so that no unfinished file is left.
impl Drop for Baking {
    fn drop(&mut self) {
        self.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
