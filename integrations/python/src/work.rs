//! Runs work on a thread of its own, so that Python runs on and Ctrl-C is seen at once.

use std::any::Any;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use drapery::formats::FileError;
use pyo3::prelude::*;

use crate::Error;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
/// Bytes. Parsers and the shader compiler recurse.
const STACK: usize = 16 << 20;

static IS_EXITING: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub enum Failure {
    File(FileError),
    Other(String),
    /// Nobody waits for the work any more.
    Stopped,
}

pub type Outcome<T> = Result<T, Failure>;

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl From<drapery::Error> for Failure {
    fn from(error: drapery::Error) -> Self {
        Self::Other(error.to_string())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        Error::new_err(match failure {
            Failure::File(error) => error.to_string(),
            Failure::Other(message) => message,
            Failure::Stopped => "stopped, because Python is exiting".into(),
        })
    }
}

/// Steps that are done, and of how many; and a sender that is dropped once Python has been told.
type Report = (u32, u32, mpsc::Sender<()>);

/// The work's link to the call that waits for it.
pub struct Caller {
    has_left: Arc<AtomicBool>,
    reports: mpsc::Sender<Report>,
    wants_reports: bool,
}

impl Caller {
    pub fn check(&self) -> Outcome<()> {
        let is_over = self.has_left.load(Ordering::SeqCst) || IS_EXITING.load(Ordering::SeqCst);
        if is_over { Err(Failure::Stopped) } else { Ok(()) }
    }

    /// Waits for the callback, so that one which raises stops the work before its next step.
    pub fn report(&self, done: u32, steps: u32) -> Outcome<()> {
        if self.wants_reports {
            let (receipt, told) = mpsc::channel();
            _ = self.reports.send((done, steps, receipt));
            while told.recv_timeout(BETWEEN_SIGNAL_CHECKS) == Err(RecvTimeoutError::Timeout) {
                self.check()?;
            }
        }
        self.check()
    }

    /// For the library's futures, which block between their yields.
    pub fn drive<T>(&self, future: impl Future<Output = T>) -> Outcome<T> {
        let mut future = pin!(future);
        loop {
            self.check()?;
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return Ok(value);
            }
        }
    }
}

pub fn stop_all() {
    IS_EXITING.store(true, Ordering::SeqCst);
}

fn describe(panic: Box<dyn Any + Send>) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Failure::Other(format!("drapery failed, which is a fault of its own: {}", text.unwrap_or("no cause was given")))
}

/// Waits without the GIL. If a signal's handler or `progress` raises, this returns at once, and the work stops at its
/// next check.
pub fn run<T: Send + 'static>(
    py: Python,
    progress: Option<Bound<PyAny>>,
    work: impl FnOnce(&Caller) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let ((reports, reported), has_left) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
    let caller = Caller { has_left: has_left.clone(), reports, wants_reports: progress.is_some() };
    let worker = std::thread::Builder::new().name("drapery".into()).stack_size(STACK).spawn(move || work(&caller))?;
    let reported = Mutex::new(reported);
    let next =
        || reported.lock().map_or(Err(RecvTimeoutError::Disconnected), |own| own.recv_timeout(BETWEEN_SIGNAL_CHECKS));
    let leave = |_: &PyErr| has_left.store(true, Ordering::SeqCst);
    loop {
        match (py.detach(next), &progress) {
            (Err(RecvTimeoutError::Disconnected), _) => break,
            (Ok((done, steps, _receipt)), Some(progress)) => _ = progress.call1((done, steps)).inspect_err(leave)?,
            _ => {}
        }
        py.check_signals().inspect_err(leave)?;
    }
    Ok(py.detach(|| worker.join()).map_err(describe)??)
}
