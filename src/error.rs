//! The library's error type, and the checks that keep bad numbers off the GPU.

use std::ops::RangeInclusive;

use glam::Vec3;

/// Metres, and the same figure for speeds and accelerations. Squares of it still fit an `f32` with room to spare.
pub(crate) const MAX_MAGNITUDE: f32 = 1e7;

/// Why a call was refused. A refused call leaves the solver as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument has a value that cannot be simulated.
    #[error("{what} {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The argument, or the part of it.
        what: String,
        /// What is wrong with it, and what would be right.
        problem: String,
    },
    /// A handle names something that was removed, or that belongs to another solver.
    #[error("this {kind} was removed or belongs to another solver; add it again and use the new handle")]
    #[non_exhaustive]
    StaleHandle {
        /// What it named, such as "cloth".
        kind: &'static str,
    },
    /// A limit of the device or the library would be passed.
    #[error("too large: {needed} {what}, but the limit is {limit}; {fix}")]
    #[non_exhaustive]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many were asked for.
        needed: u64,
        /// How many there can be.
        limit: u64,
        /// What to do about it.
        fix: &'static str,
    },
    /// The GPU was reset or removed.
    #[error("the GPU device was lost; make a new device and solver, add the same objects, and restore a snapshot")]
    DeviceLost,
    /// A copy from the GPU did not arrive.
    #[error("reading from the GPU failed: {0}")]
    Readback(String),
}

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn invalid(what: impl Into<String>, problem: impl Into<String>) -> Error {
    Error::Invalid { what: what.into(), problem: problem.into() }
}

pub(crate) fn check_range(what: &str, value: f32, range: RangeInclusive<f32>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    let allowed = if high >= MAX_MAGNITUDE && value <= high || high.is_infinite() {
        format!("{low} or more")
    } else {
        format!("from {low} to {high}")
    };
    Err(invalid(what, format!("is {value}, but must be {allowed}")))
}

pub(crate) fn is_bounded(value: Vec3) -> bool {
    value.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()
}

pub(crate) fn check_vector(what: &str, value: Vec3) -> Result<()> {
    if is_bounded(value) {
        return Ok(());
    }
    Err(invalid(what, format!("is {value}, but must be finite and within ±{MAX_MAGNITUDE}")))
}

pub(crate) fn check_limit(what: &'static str, needed: usize, limit: usize, fix: &'static str) -> Result<()> {
    if needed <= limit {
        return Ok(());
    }
    Err(Error::TooLarge { what, needed: needed as u64, limit: limit as u64, fix })
}

pub(crate) fn check_vertex(what: &str, vertex: u32, count: usize) -> Result<()> {
    if (vertex as usize) < count {
        return Ok(());
    }
    Err(invalid(what, format!("names vertex {vertex}, but the mesh has {count} vertices, numbered from 0")))
}

/// Refuses a job that would end the process for want of memory: `count` things of so many bytes each.
pub(crate) fn check_memory(what: &str, count: usize, bytes_each: usize, fix: &str) -> Result<()> {
    let (bytes, mut trial) = (count.saturating_mul(bytes_each), Vec::<u8>::new());
    let reserved = trial.try_reserve_exact(bytes);
    // Or the optimiser would drop the reservation.
    std::hint::black_box(&trial);
    reserved.map_err(|_| {
        let gigabytes = bytes as f64 / 1e9;
        invalid(
            format!("{count} {what}"),
            format!("need about {gigabytes:.1} GB of memory, which is more than there is; {fix}"),
        )
    })
}
