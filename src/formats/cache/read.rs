//! Reads a cache of positions: PC2, MDD or NumPy.

use std::io;
use std::path::Path;

use glam::Vec3;

use crate::error::is_bounded;
use crate::formats::source::Inputs;
use crate::formats::{FileError, extension};

/// Bytes. NumPy's own limit is the same.
const MAX_NPY_HEADER: usize = 10_000;
const CUT_SHORT: &str = "is not as long as its header says; export or copy it again";

#[derive(Debug, Default)]
pub(crate) struct PointCache {
    /// Pose by pose.
    pub points: Vec<Vec3>,
    pub vertex_count: usize,
    /// From one pose to the next: frames, and seconds if the file says.
    pub frames_apart: f64,
    pub seconds_apart: Option<f64>,
}

fn words(bytes: &[u8], decode: fn([u8; 4]) -> u32) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(move |&word| decode(word))
}

fn points_in(bytes: &[u8], counts: [u32; 2], decode: fn([u8; 4]) -> u32) -> Result<Vec<Vec3>, String> {
    let count = u64::from(counts[0]) * u64::from(counts[1]);
    let points = bytes.as_chunks::<12>().0.get(..usize::try_from(count).map_err(|_| CUT_SHORT)?).ok_or(CUT_SHORT)?;
    let point = |own: &[u8; 12]| Vec3::from([0, 1, 2].map(|axis| f32::from_bits(decode(own.as_chunks().0[axis]))));
    Ok(points.iter().map(point).collect())
}

fn pc2(bytes: &[u8]) -> Result<PointCache, String> {
    let rest = bytes.strip_prefix(b"POINTCACHE2\0").ok_or("is not a PC2 cache; export it again")?;
    let [_, vertices, _, sampling, poses] = words(rest, u32::from_le_bytes).take(5).collect::<Vec<_>>()[..] else {
        return Err(CUT_SHORT.into());
    };
    Ok(PointCache {
        points: points_in(&rest[20..], [poses, vertices], u32::from_le_bytes)?,
        vertex_count: vertices as usize,
        frames_apart: Some(f32::from_bits(sampling)).filter(|own| (1e-3..=1e3).contains(own)).unwrap_or(1.0).into(),
        seconds_apart: None,
    })
}

fn mdd(bytes: &[u8]) -> Result<PointCache, String> {
    let [poses, vertices] = words(bytes, u32::from_be_bytes).take(2).collect::<Vec<_>>()[..] else {
        return Err(CUT_SHORT.into());
    };
    let (times, rest) = bytes[8..].split_at_checked((poses as usize).saturating_mul(4)).ok_or(CUT_SHORT)?;
    let times: Vec<f32> = words(times, u32::from_be_bytes).map(f32::from_bits).collect();
    let span = times.first().zip(times.last()).map(|(first, last)| f64::from(last - first));
    Ok(PointCache {
        points: points_in(rest, [poses, vertices], u32::from_be_bytes)?,
        vertex_count: vertices as usize,
        frames_apart: 1.0,
        seconds_apart: span.filter(|&span| span > 0.0).map(|span| span / f64::from(poses - 1)),
    })
}

fn npy(bytes: &[u8]) -> Result<PointCache, String> {
    let damaged =
        |error: io::Error| format!("is cut short, or is not a NumPy array ({:.80}); save it again", error.to_string());
    // The header is parsed as Python, at a cost that grows steeply with its nesting.
    let length = bytes.get(8..if bytes.get(6) == Some(&1) { 10 } else { 12 }).unwrap_or_default();
    let length = length.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let brackets = bytes.iter().take(10 + length).skip(10).filter(|byte| b"([{".contains(byte));
    if bytes.starts_with(b"\x93NUMPY") && (length > MAX_NPY_HEADER || brackets.count() > 3) {
        return Err("is not a plain array of numbers; save it as float32".into());
    }
    let file = npyz::NpyFile::new(bytes).map_err(damaged)?;
    let (&[poses, vertices, 3], &[pose_stride, vertex_stride, axis_stride]) = (file.shape(), file.strides()) else {
        return Err(format!("has the shape {:?}; save it as [poses, vertices, 3]", file.shape()));
    };
    if poses.checked_mul(vertices).is_none_or(|count| count == 0 || count > bytes.len() as u64) {
        return Err(CUT_SHORT.into());
    }
    let numbers: io::Result<Vec<f32>> = match file.try_data::<f32>() {
        Ok(singles) => singles.collect(),
        Err(file) => {
            let doubles =
                file.data::<f64>().map_err(|_| "holds neither float32 nor float64; save it as one of those")?;
            doubles.map(|own| own.map(|own| own as f32)).collect()
        }
    };
    let numbers = numbers.map_err(damaged)?;
    let starts =
        (0..poses).flat_map(|pose| (0..vertices).map(move |vertex| pose * pose_stride + vertex * vertex_stride));
    let points = starts.map(|start| Vec3::from([0, 1, 2].map(|axis| numbers[(start + axis * axis_stride) as usize])));
    Ok(PointCache { points: points.collect(), vertex_count: vertices as usize, frames_apart: 1.0, seconds_apart: None })
}

impl PointCache {
    pub fn load(inputs: &Inputs, path: &Path) -> Result<Self, FileError> {
        let parse = match extension(path).as_str() {
            "pc2" => pc2,
            "mdd" => mdd,
            "npy" => npy,
            _ => {
                return Err(FileError::new(path, "is not a cache that drapery reads; export it as .pc2, .mdd or .npy"));
            }
        };
        let cache = parse(&inputs.bytes(path)?).map_err(|problem| FileError::new(path, problem))?;
        if cache.points.is_empty() {
            return Err(FileError::new(path, "has no pose; export it again"));
        }
        if let Some(place) = cache.points.iter().position(|&at| !is_bounded(at)) {
            let (pose, vertex) = (place / cache.vertex_count, place % cache.vertex_count);
            return Err(FileError::new(path, format!("vertex {vertex} is not finite in pose {pose}; export it again")));
        }
        Ok(cache)
    }

    pub fn pose_count(&self) -> usize {
        self.points.len() / self.vertex_count
    }

    /// Linear between its poses, and held beyond them.
    pub fn at(&self, frame: f64) -> impl Iterator<Item = Vec3> {
        let place = (frame / self.frames_apart).clamp(0.0, (self.pose_count() - 1) as f64);
        let [from, to] = [place.floor(), place.ceil()].map(|pose| &self.points[pose as usize * self.vertex_count..]);
        from.iter().zip(to).take(self.vertex_count).map(move |(from, to)| from.lerp(*to, place.fract() as f32))
    }
}
