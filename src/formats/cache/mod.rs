//! Vertex caches. Frames are streamed to disk, and the files take their place only when all are complete.

mod glb;
mod materials;
mod meshes;
mod obj;
mod points;
#[cfg(feature = "scene")]
mod read;
mod spool;
mod usda;
mod vat;

pub(crate) use glb::MARKERS;
pub(crate) use materials::SideFile;
#[cfg(feature = "scene")]
pub(crate) use obj::write_painted;
#[cfg(feature = "scene")]
pub(crate) use read::PointCache;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::Vec3;

use self::materials::Materials;
use self::points::PointFormat;
use self::spool::Spool;
use super::mesh_file::MeshFile;
use super::output::{Finished, Output, unwritable};
use super::{FileError, extension};
use crate::animation::Rig;
use crate::mesh::Vertex;

/// Marks a file as written by a bake.
const GENERATOR: &str = "drapery";

/// One object of a cache.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CacheObject<'a> {
    /// Any text.
    pub name: &'a str,
    /// Its faces, UVs, materials and vertex order.
    pub file: &'a MeshFile,
    /// In place of the file's materials.
    pub(crate) color: Option<Vec3>,
    /// What skins the file's mesh, with one joint for each node. In a pose, the [`MARKERS`] of each follow the vertices.
    pub(crate) rig: Option<&'a Rig>,
}

impl<'a> CacheObject<'a> {
    /// An object from its two parts.
    pub fn new(name: &'a str, file: &'a MeshFile) -> Self {
        Self { name, file, color: None, rig: None }
    }

    /// Its entries in a pose.
    fn length(&self) -> usize {
        self.file.mesh.positions.len() + self.rig.map_or(0, |rig| MARKERS.len() * rig.joints.len())
    }
}

/// What a cache holds. A pose is the vertices of every object's mesh, one object after another.
struct Contents<'a> {
    objects: Vec<CacheObject<'a>>,
    poses: usize,
    fps: f64,
    materials: Materials,
    has_half_floats: bool,
}

impl<'a> Contents<'a> {
    fn new(objects: &[CacheObject<'a>], poses: usize, fps: f64) -> Self {
        Self { objects: objects.to_vec(), poses, fps, materials: Materials::default(), has_half_floats: false }
    }

    /// Each object, with its place in a pose.
    fn spans(&self) -> impl Iterator<Item = (CacheObject<'a>, Range<usize>)> + '_ {
        self.objects.iter().scan(0, |end, object| {
            let start = std::mem::replace(end, *end + object.length());
            Some((*object, start..*end))
        })
    }

    fn pose_length(&self) -> usize {
        self.spans().last().map_or(0, |(_, span)| span.end)
    }

    /// The files' own vertices, without the copies along UV seams.
    fn own<'v>(&self, pose: &'v [Vertex]) -> impl Iterator<Item = &'v Vertex> {
        self.spans().flat_map(|(object, span)| &pose[span][..object.file.vertex_count])
    }
}

enum Sink {
    Points(PointFormat, Output),
    LastObj(Output),
    ObjSequence(Vec<Finished>),
    /// These formats go object by object or need totals first, so the poses wait on disk.
    Spooled(Spool, fn(&Path, &Contents, &mut Spool) -> Result<Vec<Finished>, FileError>),
}

/// Writes a cache in the format that the path's extension names: `.npy`, `.pc2`, `.mdd`, `.obj` (the last pose, or a
/// sequence if the stem ends in `#` for the frame's digits), `.glb`, `.usda`, or `.exr` or `.png` for vertex-animation textures.
pub struct CacheWriter<'a> {
    path: PathBuf,
    contents: Contents<'a>,
    sink: Sink,
    side_files: Vec<Finished>,
    written: usize,
}

impl<'a> CacheWriter<'a> {
    /// Every file that a cache of `poses` poses writes or removes, for [`check_outputs`](super::check_outputs).
    pub fn paths(path: &Path, poses: usize) -> Vec<PathBuf> {
        match extension(path).as_str() {
            "obj" if obj::numbered(path, 0).is_some() => (0..poses)
                .filter_map(|frame| obj::numbered(path, frame))
                .chain(obj::stale_frames(path, poses))
                .collect(),
            "exr" | "png" => [path.into()].into_iter().chain(vat::side_files(path)).collect(),
            _ => vec![path.into()],
        }
    }

    /// Starts a cache of `poses` poses, `fps` to the second. A side file of the textures replaces only one that a bake
    /// wrote.
    pub fn create(path: &Path, objects: &[CacheObject<'a>], poses: usize, fps: f64) -> Result<Self, FileError> {
        let mut contents = Contents::new(objects, poses, fps);
        if contents.pose_length() == 0 || poses == 0 || !(fps.is_finite() && fps > 0.0) {
            return Err(FileError::new(
                path,
                "would be empty; a cache needs a vertex, a pose and a frame rate above 0",
            ));
        }
        let points = |format: PointFormat| {
            let mut output = Output::create(path)?;
            format.header(&mut output.file, &contents).map_err(|error| unwritable(path, error))?;
            Ok(Sink::Points(format, output))
        };
        let spool = || Spool::create(path, contents.pose_length());
        let sink = match extension(path).as_str() {
            "npy" => points(PointFormat::Npy)?,
            "pc2" => points(PointFormat::Pc2)?,
            "mdd" => points(PointFormat::Mdd)?,
            "obj" if obj::numbered(path, 0).is_some() => Sink::ObjSequence(Vec::new()),
            "obj" => Sink::LastObj(Output::create(path)?),
            "glb" => glb::check(path, &contents).and_then(|()| Ok(Sink::Spooled(spool()?, glb::write)))?,
            "usda" => Sink::Spooled(spool()?, usda::write),
            "exr" | "png" => vat::check(path, &contents).and_then(|()| Ok(Sink::Spooled(spool()?, vat::write)))?,
            _ => {
                return Err(FileError::new(
                    path,
                    "is not a cache format; end the name in .npy, .pc2, .mdd, .obj, .glb, .usda, .exr or .png",
                ));
            }
        };
        if !matches!(sink, Sink::Points(..)) {
            contents.materials = Materials::of(objects).map_err(|error| unwritable(path, error))?;
        }
        let side_files = match sink {
            Sink::LastObj(_) | Sink::ObjSequence(_) => obj::side_files(&contents),
            _ if extension(path) == "usda" => contents.materials.textures.clone(),
            _ => Vec::new(),
        };
        Ok(Self { side_files: SideFile::write_all(&side_files, path)?, path: path.into(), contents, sink, written: 0 })
    }

    /// Makes an `.exr` cache hold 16-bit floats, which is half the size. They are 1 mm apart between 1 and 2 m.
    pub fn with_half_floats(mut self) -> Result<Self, FileError> {
        if extension(&self.path) != "exr" {
            return Err(FileError::new(&self.path, "cannot hold half floats; end its name in .exr"));
        }
        self.contents.has_half_floats = true;
        Ok(self)
    }

    /// Adds the next pose: each object's vertices, in its mesh's order. Vertices past the end of a mesh are left out.
    pub fn add(&mut self, objects: &[Vec<Vertex>]) -> Result<(), FileError> {
        let (path, contents) = (&self.path, &self.contents);
        let pose: Vec<Vertex> = contents
            .spans()
            .zip(objects)
            .flat_map(|((_, span), given)| given.iter().take(span.len()))
            .copied()
            .collect();
        if pose.len() != contents.pose_length() || self.written == contents.poses {
            return Err(FileError::new(path, "was given too few vertices, or more poses than it was created for"));
        }
        if !pose.iter().all(|vertex| vertex.position.is_finite()) {
            return Err(FileError::new(
                path,
                format!(
                    "is not written, because frame {} is not finite; look for extreme values in the scene",
                    self.written
                ),
            ));
        }
        let outcome = match &mut self.sink {
            Sink::Points(format, output) => format.pose(&mut output.file, contents.own(&pose)),
            Sink::LastObj(output) if self.written + 1 == contents.poses => {
                obj::write(&mut output.file, contents, &pose)
            }
            Sink::LastObj(_) => Ok(()),
            Sink::ObjSequence(files) => {
                let name = obj::numbered(path, self.written).unwrap_or_default();
                files.push(Output::fill(&name, |file| {
                    file.write_all(obj::mark(&name).as_bytes())?;
                    obj::write(file, contents, &pose)
                })?);
                Ok(())
            }
            Sink::Spooled(spool, _) => spool.push(&pose),
        };
        self.written += 1;
        outcome.map_err(|error| unwritable(path, error))
    }

    /// Puts the files in place, and removes the frames that an earlier bake of a sequence wrote beyond its end. Dropping
    /// the writer instead leaves earlier files untouched.
    pub fn finish(self) -> Result<(), FileError> {
        if self.written != self.contents.poses {
            return Err(FileError::new(
                &self.path,
                format!("has {} of its {} poses", self.written, self.contents.poses),
            ));
        }
        let stale = match self.sink {
            Sink::ObjSequence(_) => obj::stale_frames(&self.path, self.written),
            _ => Vec::new(),
        };
        let files = match self.sink {
            Sink::Points(_, output) | Sink::LastObj(output) => vec![output.finish()?],
            Sink::ObjSequence(files) => files,
            Sink::Spooled(mut spool, write) => write(&self.path, &self.contents, &mut spool)?,
        };
        Finished::put_all_in_place(self.side_files.into_iter().chain(files).collect())?;
        stale.iter().try_for_each(|frame| {
            let stuck = |error| format!("is left from an earlier bake, and cannot be removed: {error}; delete it");
            std::fs::remove_file(frame).map_err(|error| FileError::new(frame, stuck(error)))
        })
    }
}
