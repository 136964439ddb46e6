//! Judges cloth that has been read back, on the host.

mod fallen;
mod faults;
mod strain;

pub use faults::Faults;
pub use strain::Strain;
