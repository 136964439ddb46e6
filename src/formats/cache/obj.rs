//! One pose as an OBJ. Seams stay in the UV indices, so the vertices are the input's own.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::materials::{Materials, SideFile};
use super::meshes::names_by_face;
use super::{CacheObject, Contents};
use crate::formats::MeshFile;
use crate::formats::names::take_name;
use crate::formats::output::folder_of;
use crate::mesh::Vertex;

/// The parts of a name before and after the run of `#` that ends its stem, and the length of that.
fn sequence(path: &Path) -> Option<(&str, usize, &str)> {
    let (name, stem) = (path.file_name()?.to_str()?, path.file_stem()?.to_str()?);
    let head = stem.strip_suffix('#')?.trim_end_matches('#');
    Some((head, stem.len() - head.len(), &name[stem.len()..]))
}

/// The path of a frame, if this one names a sequence.
pub(super) fn numbered(path: &Path, frame: usize) -> Option<PathBuf> {
    sequence(path).map(|(head, digits, tail)| path.with_file_name(format!("{head}{frame:0digits$}{tail}")))
}

/// The first line of a frame of a sequence. It has the file's own name, so that a copy is not taken for a frame.
pub(super) fn mark(frame: &Path) -> String {
    format!("# drapery sequence: {:?}\n", frame.file_name().unwrap_or_default())
}

/// The frames that an earlier, longer bake to this sequence left beyond the first `poses`.
pub(super) fn stale_frames(path: &Path, poses: usize) -> Vec<PathBuf> {
    let Some((head, _, tail)) = sequence(path) else { return Vec::new() };
    let stale = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let number = name.to_str()?.strip_prefix(head)?.strip_suffix(tail)?.parse().ok()?;
        let frame =
            numbered(path, number).filter(|frame| number >= poses && frame.ends_with(&name) && frame.is_file())?;
        let (mark, mut start) = (mark(&frame), String::new());
        std::fs::File::open(&frame).ok()?.take(mark.len() as u64).read_to_string(&mut start).ok()?;
        (start == mark).then_some(frame)
    };
    std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten().filter_map(stale).collect()
}

/// OBJ cannot escape: these would end the line, continue it, or start a comment.
fn plain(name: &str) -> String {
    name.replace(|c: char| c.is_control() || "\\#\u{2028}\u{2029}".contains(c), "_")
}

/// For each face, the last group that has it, or else its mesh; none, where a file has only one.
fn group_of_each(file: &MeshFile) -> Vec<Option<&str>> {
    let named = |groups, has_several: bool| names_by_face(file, if has_several { groups } else { &[] });
    let meshes = named(&file.meshes, file.meshes.len() > 1);
    named(&file.groups, file.group_names().len() > 1).into_iter().zip(meshes).map(|(own, mesh)| own.or(mesh)).collect()
}

/// A name for each material, and then one for the faces that have none.
fn material_names(materials: &Materials) -> Vec<String> {
    let (names, mut taken) = (materials.all.iter().map(|own| plain(own.0.name.trim())), HashSet::from([String::new()]));
    names.chain(["default".into()]).map(|name| take_name(name, &mut taken)).collect()
}

/// An object that has only a colour from its scene is not worth a second file.
fn library(contents: &Contents) -> Option<SideFile> {
    let is_painted = |own: &CacheObject| own.color.is_none() && own.file.paint_of.iter().any(Option::is_some);
    let (materials, mut text) = (&contents.materials, String::new());
    contents.objects.iter().find(|own| is_painted(own))?;
    for ((paint, texture), name) in materials.all.iter().zip(material_names(materials)) {
        text += &format!("newmtl {name}\nKd {} {} {}\n", paint.color.x, paint.color.y, paint.color.z);
        text.extend(texture.map(|own| format!("map_Kd {}\n", materials.textures[own].name)));
    }
    Some(SideFile::new("mtl", text.into()))
}

pub(super) fn side_files(contents: &Contents) -> Vec<SideFile> {
    library(contents).into_iter().chain(contents.materials.textures.iter().cloned()).collect()
}

/// A mesh at rest, with a colour for each vertex. Returns the files that it names.
#[cfg(feature = "scene")]
pub(crate) fn write_painted(out: &mut impl Write, object: CacheObject, colors: &[Vec3]) -> io::Result<Vec<SideFile>> {
    let mesh = &object.file.mesh;
    let vertex = |(&position, normal): (&Vec3, _)| Vertex { position, normal, ..Vertex::default() };
    let pose: Vec<Vertex> = mesh.positions.iter().zip(mesh.shading_normals()).map(vertex).collect();
    let contents = Contents { materials: Materials::of(&[object])?, ..Contents::new(&[object], 1, 1.0) };
    write_with(out, &contents, &pose, colors).map(|()| side_files(&contents))
}

pub(super) fn write(out: &mut impl Write, contents: &Contents, pose: &[Vertex]) -> io::Result<()> {
    write_with(out, contents, pose, &[])
}

fn write_with(out: &mut impl Write, contents: &Contents, pose: &[Vertex], colors: &[Vec3]) -> io::Result<()> {
    let (mut first_vertex, mut first_uv, mut open_group) = (1, 1, None);
    let (library, names, mut open_material) = (library(contents), material_names(&contents.materials), None);
    library.iter().try_for_each(|own| writeln!(out, "mtllib {}", own.name))?;
    for ((object, span), materials) in contents.spans().zip(&contents.materials.of_faces) {
        let (file, vertices) = (object.file, &pose[span][..object.file.vertex_count]);
        writeln!(out, "o {}", plain(object.name))?;
        for (number, at) in vertices.iter().map(|vertex| vertex.position).enumerate() {
            write!(out, "v {} {} {}", at.x, at.y, at.z)?;
            let color = colors.get(first_vertex - 1 + number);
            color.map_or(Ok(()), |own| write!(out, " {:.4} {} {}", own.x, own.y, own.z))?;
            writeln!(out)?;
        }
        vertices
            .iter()
            .map(|vertex| vertex.normal)
            .try_for_each(|to| writeln!(out, "vn {:.4} {:.4} {:.4}", to.x, to.y, to.z))?;
        file.mesh.uvs.iter().try_for_each(|uv| writeln!(out, "vt {} {}", uv.x, 1.0 - uv.y))?;
        for ends in file.segments.iter().filter(|_| file.mesh.faces.is_empty()) {
            let [a, b] = ends.map(|end| first_vertex + end as usize);
            if a == b { writeln!(out, "p {a}") } else { writeln!(out, "l {a} {b}") }?;
        }
        for ((face, group), &material) in file.mesh.faces.iter().zip(group_of_each(file)).zip(materials) {
            if std::mem::replace(&mut open_group, group) != group {
                writeln!(out, "g {}", plain(group.unwrap_or("default")))?;
            }
            if library.is_some() && std::mem::replace(&mut open_material, material) != material {
                writeln!(out, "usemtl {}", names[material.unwrap_or(names.len() - 1)])?;
            }
            write!(out, "f")?;
            for &corner in face.corners() {
                let vertex = first_vertex + file.original(corner) as usize;
                let uv =
                    if file.mesh.uvs.is_empty() { String::new() } else { (first_uv + corner as usize).to_string() };
                write!(out, " {vertex}/{uv}/{vertex}")?;
            }
            writeln!(out)?;
        }
        (first_vertex, first_uv) = (first_vertex + file.vertex_count, first_uv + file.mesh.uvs.len());
    }
    Ok(())
}
