//! Caches of positions alone: NumPy, PC2 and MDD.

use std::io::{self, Write};

use super::Contents;
use crate::mesh::Vertex;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PointFormat {
    Npy,
    Pc2,
    Mdd,
}

impl PointFormat {
    pub fn header(self, out: &mut impl Write, contents: &Contents) -> io::Result<()> {
        let (poses, vertices) =
            (contents.poses as u32, contents.objects.iter().map(|object| object.file.vertex_count as u32).sum::<u32>());
        match self {
            Self::Npy => {
                // Padded so that the data starts at byte 128.
                let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({poses}, {vertices}, 3), }}");
                out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
                writeln!(out, "{header:<117}")
            }
            Self::Pc2 => {
                out.write_all(b"POINTCACHE2\0")?;
                out.write_all([1, vertices, 0f32.to_bits(), 1f32.to_bits(), poses].map(u32::to_le_bytes).as_flattened())
            }
            Self::Mdd => {
                out.write_all([poses, vertices].map(u32::to_be_bytes).as_flattened())?;
                (0..poses).try_for_each(|pose| out.write_all(&((f64::from(pose) / contents.fps) as f32).to_be_bytes()))
            }
        }
    }

    pub fn pose<'a>(self, out: &mut impl Write, mut vertices: impl Iterator<Item = &'a Vertex>) -> io::Result<()> {
        let encode = if self == Self::Mdd { f32::to_be_bytes } else { f32::to_le_bytes };
        vertices.try_for_each(|vertex| out.write_all(vertex.position.to_array().map(encode).as_flattened()))
    }
}
