//! A USD text file with a time-sampled mesh for each of every object's.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;

use super::Contents;
use super::materials::Materials;
use super::meshes::{Piece, split};
use super::spool::Spool;
use crate::formats::names::take_name;
use crate::formats::output::{Finished, Output};
use crate::formats::{FileError, MeshFile};
use crate::mesh::{Vertex, bounds};

/// A mesh that goes this many times as far on one side of a pose as on the other, and at least this fast in m/s, has
/// been teleported. That is no motion to blur.
const JUMP_RATIO: f32 = 8.0;
const JUMP_SPEED: f32 = 20.0;
const BINDING: &str = r#"prepend apiSchemas = ["MaterialBindingAPI"]"#;

struct Writer<'a, W> {
    out: &'a mut W,
    contents: &'a Contents<'a>,
    spool: &'a mut Spool,
    /// The path of each material.
    materials: Vec<String>,
}

/// The mean of those from the pose before and to the pose after, m/s.
fn velocities(poses: [&[Vertex]; 3], is_end: bool, fps: f32) -> Vec<Vec3> {
    let [behind, ahead] = [0, 1].map(|side| {
        Vec::from_iter(poses[side].iter().zip(poses[side + 1]).map(|(from, to)| (to.position - from.position) * fps))
    });
    let [came, goes] = [&behind, &ahead].map(|own| own.iter().sum::<Vec3>().length() / own.len() as f32);
    if came.max(goes) > JUMP_SPEED.max(JUMP_RATIO * came.min(goes)) && !is_end {
        return if came < goes { behind } else { ahead };
    }
    behind.iter().zip(ahead).map(|(behind, ahead)| (behind + ahead) * if is_end { 1.0 } else { 0.5 }).collect()
}

impl<W: Write> Writer<'_, W> {
    fn samples(
        &mut self,
        attribute: &str,
        values_at: impl Fn(&mut Spool, usize) -> io::Result<Vec<Vec3>>,
    ) -> io::Result<()> {
        writeln!(self.out, "        {attribute}.timeSamples = {{")?;
        for pose in 0..self.contents.poses {
            let values = list(values_at(self.spool, pose)?.iter().map(|at| format!("({}, {}, {})", at.x, at.y, at.z)));
            writeln!(self.out, "            {pose}: {values},")?;
        }
        writeln!(self.out, "        }}")
    }

    /// `first` is its object's place in a pose.
    fn motion(&mut self, first: usize, piece: &Piece) -> io::Result<()> {
        let (Some(&low), Some(&high)) = (piece.vertices.first(), piece.vertices.last()) else { return Ok(()) };
        let read = |spool: &mut Spool, pose: usize| {
            let all = spool.read(pose, first + low as usize..first + high as usize + 1)?;
            io::Result::Ok(Vec::from_iter(piece.vertices.iter().map(|vertex| all[(vertex - low) as usize])))
        };
        let (last, fps, rounded) =
            (self.contents.poses - 1, self.contents.fps as f32, |own: Vec3| (own * 1e4).round() / 1e4);
        self.samples("point3f[] points", |spool, pose| {
            Ok(read(spool, pose)?.iter().map(|own| own.position).collect())
        })?;
        // Without normals, a mesh that is not subdivided is drawn faceted.
        self.samples("normal3f[] normals", |spool, pose| {
            Ok(read(spool, pose)?.iter().map(|own| rounded(own.normal)).collect())
        })?;
        self.samples("vector3f[] velocities", |spool, pose| {
            let [before, now, after] = [pose.saturating_sub(1), pose, last.min(pose + 1)].map(|own| read(spool, own));
            Ok(velocities([&before?, &now?, &after?], pose == 0 || pose == last, fps))
        })?;
        self.samples("float3[] extent", |spool, pose| {
            Ok(<[_; 2]>::from(bounds(read(spool, pose)?.iter().map(|own| own.position))).into())
        })
    }

    fn topology(&mut self, file: &MeshFile, piece: &Piece) -> io::Result<()> {
        let (out, mesh) = (&mut *self.out, &file.mesh);
        let faces = || piece.faces.iter().map(|&face| mesh.faces[face].corners());
        let corners = || faces().flatten().copied();
        writeln!(out, "        uniform token subdivisionScheme = \"none\"\n        uniform bool doubleSided = 1")?;
        writeln!(out, "        normal3f[] normals (interpolation = \"vertex\")")?;
        writeln!(out, "        int[] faceVertexCounts = {}", list(faces().map(<[u32]>::len)))?;
        let vertices = corners().map(|corner| piece.place_of(file.original(corner)));
        writeln!(out, "        int[] faceVertexIndices = {}", list(vertices))?;
        if !mesh.uvs.is_empty() {
            let used = Vec::from_iter(BTreeSet::from_iter(corners()));
            let uvs =
                list(used.iter().map(|&own| mesh.uvs[own as usize]).map(|uv| format!("({}, {})", uv.x, 1.0 - uv.y)));
            writeln!(out, "        texCoord2f[] primvars:st = {uvs} (interpolation = \"faceVarying\")")?;
            let places = corners().map(|corner| used.partition_point(|&own| own < corner));
            writeln!(out, "        int[] primvars:st:indices = {}", list(places))?;
        }
        Ok(())
    }

    fn mesh(&mut self, (prim, name): (&str, &str), (object, first): (usize, usize), piece: &Piece) -> io::Result<()> {
        let mut subsets = BTreeMap::<_, Vec<usize>>::new();
        for (place, &face) in piece.faces.iter().enumerate() {
            subsets.entry(self.contents.materials.of_faces[object][face]).or_default().push(place);
        }
        let whole = subsets.keys().next().copied().flatten().filter(|_| subsets.len() == 1);
        let schemas = if whole.is_some() { format!("; {BINDING}") } else { String::new() };
        writeln!(self.out, "    def Mesh \"{prim}\" (displayName = \"{}\"{schemas})\n    {{", escape(name))?;
        self.topology(self.contents.objects[object].file, piece)?;
        if let Some(material) = whole {
            writeln!(self.out, "        rel material:binding = <{}>", self.materials[material])?;
        } else if subsets.len() > 1 {
            writeln!(self.out, "        uniform token subsetFamily:materialBind:familyType = \"nonOverlapping\"")?;
            for (path, faces) in subsets.iter().filter_map(|(own, faces)| Some((&self.materials[(*own)?], faces))) {
                let (prim, faces) = (path.rsplit('/').next().unwrap_or_default(), list(faces.iter()));
                writeln!(
                    self.out,
                    r#"        def GeomSubset "{prim}" ({BINDING})
        {{
            uniform token elementType = "face"
            uniform token familyName = "materialBind"
            int[] indices = {faces}
            rel material:binding = <{path}>
        }}"#
                )?;
            }
        }
        self.motion(first, piece)?;
        writeln!(self.out, "    }}")
    }
}

/// Returns each one's path.
fn write_materials(out: &mut impl Write, materials: &Materials, scope: &str) -> io::Result<Vec<String>> {
    let (mut taken, mut paths) = (HashSet::new(), Vec::new());
    writeln!(out, "    def Scope \"{scope}\"\n    {{")?;
    for (paint, texture) in &materials.all {
        let (prim, name, [red, green, blue]) =
            (identifier(&paint.name, &mut taken), escape(&paint.name), paint.color.to_array());
        let path = format!("/Drapery/{scope}/{prim}");
        let color = match texture {
            Some(_) => format!(".connect = <{path}/Texture.outputs:rgb>"),
            None => format!(" = ({red}, {green}, {blue})"),
        };
        writeln!(
            out,
            r#"        def Material "{prim}" (displayName = "{name}")
        {{
            token outputs:surface.connect = <{path}/Surface.outputs:surface>
            def Shader "Surface"
            {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor{color}
                float inputs:roughness = 1
                token outputs:surface
            }}"#
        )?;
        if let Some(file) = texture.map(|own| &materials.textures[own].name) {
            writeln!(
                out,
                r#"            def Shader "Coordinates"
            {{
                uniform token info:id = "UsdPrimvarReader_float2"
                string inputs:varname = "st"
                float2 outputs:result
            }}
            def Shader "Texture"
            {{
                uniform token info:id = "UsdUVTexture"
                asset inputs:file = @./{file}@
                float4 inputs:scale = ({red}, {green}, {blue}, 1)
                token inputs:wrapS = "repeat"
                token inputs:wrapT = "repeat"
                float2 inputs:st.connect = <{path}/Coordinates.outputs:result>
                float3 outputs:rgb
            }}"#
            )?;
        }
        writeln!(out, "        }}")?;
        paths.push(path);
    }
    writeln!(out, "    }}").map(|()| paths)
}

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
        let (mut taken, mut scope) = (HashSet::new(), Vec::new());
        let prims: Vec<String> = contents.objects.iter().map(|own| identifier(own.name, &mut taken)).collect();
        let materials = write_materials(&mut scope, &contents.materials, &identifier("Materials", &mut taken))?;
        let mut writer = Writer { out, contents, spool, materials };
        for (index, ((object, span), prim)) in contents.spans().zip(&prims).enumerate() {
            let (file, names) = (object.file, object.mesh_names());
            let meshes = split(file, |face| names[face], (file.vertex_count, |corner| file.original(corner)));
            if let [(_, whole)] = &meshes[..] {
                writer.mesh((prim, object.name), (index, span.start), whole)?;
                continue;
            }
            writeln!(writer.out, "    def Xform \"{prim}\" (displayName = \"{}\")\n    {{", escape(object.name))?;
            let mut taken = HashSet::new();
            for (name, piece) in &meshes {
                writer.mesh((&identifier(name, &mut taken), name), (index, span.start), piece)?;
            }
            writeln!(writer.out, "    }}")?;
        }
        if !writer.materials.is_empty() {
            writer.out.write_all(&scope)?;
        }
        writeln!(writer.out, "}}")
    });
    Ok(vec![file?])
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
    take_name(identifier, taken)
}

fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii_control() => format!("\\{:03o}", c as u32),
        c => c.into(),
    };
    text.chars().map(escaped).collect()
}
