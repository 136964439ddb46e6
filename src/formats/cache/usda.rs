//! A USD text file with one time-sampled mesh for each object.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;

use super::spool::Spool;
use super::{CacheObject, Contents};
use crate::formats::FileError;
use crate::formats::output::{Finished, Output};
use crate::mesh::{Vertex, bounds};

type Values = fn(&[Vertex]) -> Vec<Vec3>;

/// Without normals, a mesh that is not subdivided is drawn faceted.
const SAMPLED: [(&str, Values); 3] = [
    ("point3f[] points", |pose| pose.iter().map(|vertex| vertex.position).collect()),
    ("normal3f[] normals", |pose| pose.iter().map(|vertex| (vertex.normal * 1e4).round() / 1e4).collect()),
    ("float3[] extent", |pose| <[_; 2]>::from(bounds(pose.iter().map(|vertex| vertex.position))).into()),
];

pub(super) fn write(path: &Path, contents: &Contents, spool: &mut Spool) -> Result<Vec<Finished>, FileError> {
    let file = Output::fill(path, |out| {
        let (last, fps) = (contents.poses - 1, contents.fps);
        writeln!(
            out,
            "#usda 1.0\n(\n    defaultPrim = \"Drapery\"\n    upAxis = \"Y\"\n    metersPerUnit = 1\n    startTimeCode = 0"
        )?;
        writeln!(
            out,
            "    endTimeCode = {last}\n    timeCodesPerSecond = {fps}\n    framesPerSecond = {fps}\n)\n\ndef Xform \"Drapery\"\n{{"
        )?;
        let mut taken = HashSet::new();
        for (object, span) in contents.spans() {
            let name = identifier(object.name, &mut taken);
            writeln!(out, "    def Mesh \"{name}\" (displayName = \"{}\")\n    {{", escape(object.name))?;
            topology(out, &object)?;
            for (attribute, values_of) in SAMPLED {
                writeln!(out, "        {attribute}.timeSamples = {{")?;
                for pose in 0..contents.poses {
                    let values = values_of(&spool.read(pose, span.start..span.start + object.file.vertex_count)?);
                    let values = list(values.iter().map(|at| format!("({}, {}, {})", at.x, at.y, at.z)));
                    writeln!(out, "            {pose}: {values},")?;
                }
                writeln!(out, "        }}")?;
            }
            writeln!(out, "    }}")?;
        }
        writeln!(out, "}}")
    });
    Ok(vec![file?])
}

fn topology(out: &mut impl Write, object: &CacheObject) -> io::Result<()> {
    let mesh = &object.file.mesh;
    let corners = || mesh.faces.iter().flat_map(|face| face.corners()).copied();
    writeln!(out, "        uniform token subdivisionScheme = \"none\"\n        uniform bool doubleSided = 1")?;
    writeln!(out, "        normal3f[] normals (interpolation = \"vertex\")")?;
    writeln!(out, "        int[] faceVertexCounts = {}", list(mesh.faces.iter().map(|face| face.corners().len())))?;
    writeln!(out, "        int[] faceVertexIndices = {}", list(corners().map(|corner| object.file.original(corner))))?;
    if !mesh.uvs.is_empty() {
        let uvs = list(mesh.uvs.iter().map(|uv| format!("({}, {})", uv.x, 1.0 - uv.y)));
        writeln!(out, "        texCoord2f[] primvars:st = {uvs} (interpolation = \"faceVarying\")")?;
        writeln!(out, "        int[] primvars:st:indices = {}", list(corners()))?;
    }
    Ok(())
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// A prim's name is a unique identifier; the object's own name goes in its display name.
fn identifier(name: &str, taken: &mut HashSet<String>) -> String {
    let mut identifier = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if !identifier.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        identifier.insert(0, '_');
    }
    while !taken.insert(identifier.clone()) {
        identifier.push('_');
    }
    identifier
}

fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii_control() => format!("\\{:03o}", c as u32),
        c => c.into(),
    };
    text.chars().map(escaped).collect()
}
