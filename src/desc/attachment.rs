//! Threads between cloths.

use super::handles::ClothId;
use crate::error::{Result, check_limit};

const MAX_THREADS: usize = 1 << 16;

/// Threads that hold vertices of one cloth to vertices of another, or of the same.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attachment {
    /// The two cloths.
    pub cloths: [ClothId; 2],
    /// For each thread, a vertex of the first cloth and one of the second.
    pub vertices: Vec<[u32; 2]>,
    /// The farthest that a thread lets its ends part, m. One to a rope that the other collides with reaches its surface.
    pub length: f32,
    /// Ends that start farther apart are drawn together at this speed, m/s.
    pub closing_speed: f32,
    /// The tension at which a thread breaks, N.
    pub strength: f32,
}

impl Attachment {
    pub(crate) fn check_size(threads: usize) -> Result<()> {
        check_limit("threads in an attachment", threads, MAX_THREADS, "make it two attachments")
    }

    /// Threads of no length that close at 1 m/s and never break.
    pub fn new(cloths: [ClothId; 2], vertices: Vec<[u32; 2]>) -> Self {
        Self { cloths, vertices, length: 0.0, closing_speed: 1.0, strength: f32::INFINITY }
    }
}
