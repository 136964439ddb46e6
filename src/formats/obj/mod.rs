//! Reads Wavefront OBJ. The usual crates renumber vertices, and caches must keep the file's own order.

mod lines;
mod mtl;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use glam::{Vec2, Vec3, Vec4};

use self::lines::Lines;
use super::FileError;
use super::mend::scale_to_one;
use super::mesh_file::{Corner, Group, MeshFile, split_polygon};
use super::source::Inputs;
use super::text::{lines, number, number_or_nan, split_keyword, uncommented};
use crate::mesh::{Face, Mesh};

const NAMING_KEYWORDS: [&[u8]; 4] = [b"o", b"g", b"usemtl", b"mtllib"];

/// A face's corner: its position, UV and normal, each numbered from 0.
type Numbers = (u32, Option<u32>, Option<u32>);

#[derive(Default)]
struct Reader {
    file: MeshFile,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// The faces of the mesh number these until the end.
    corners: Vec<Numbers>,
    /// Each face line, and the most positions, UVs and normals that it asks for.
    demands: Vec<(usize, [u32; 3])>,
    /// The names from the last `o` and the last `g`.
    open_groups: [Vec<usize>; 2],
    /// Each face of over four corners: its first triangle, and its corners.
    polygons: Vec<(usize, Range<u32>)>,
    /// The number of each `o`'s name, from 1, and that of the last.
    objects: HashMap<Vec<u8>, u32>,
    object: u32,
    /// For each of `corners`.
    corner_objects: Vec<u32>,
    /// The number of each name that is not UTF-8, from 1.
    undecodable: HashMap<Vec<u8>, usize>,
    libraries: Vec<Vec<u8>>,
    materials: HashMap<Vec<u8>, u32>,
    material: Option<u32>,
    unknown: BTreeSet<String>,
    /// The lines of faces that have under three corners.
    slivers: Vec<usize>,
    lines: Lines,
}

/// From 0. A negative number counts back from the `count` that have been read.
fn index_of(word: &str, count: usize) -> Option<u32> {
    let index = word.parse::<i32>().ok()?;
    u32::try_from(i64::from(index) + if index < 0 { count as i64 } else { -1 }).ok()
}

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    let (mut reader, mut statement) = (Reader::default(), Vec::new());
    let bytes = [inputs.mostly_text(path)?, b"\n".into()].concat();
    for (line, line_number) in lines(&bytes) {
        let has_names =
            NAMING_KEYWORDS.contains(&split_keyword(if statement.is_empty() { line } else { &statement }).0);
        let line = uncommented(line, has_names);
        // A name may end in a backslash, as some letters of Shift JIS and Big5 do.
        let continued =
            line.strip_suffix(b"\\").filter(|rest| !has_names || rest.last().is_none_or(u8::is_ascii_whitespace));
        statement.extend(continued.unwrap_or(line));
        statement.push(b' ');
        if continued.is_none() {
            reader.statement(&statement, line_number).map_err(|problem| FileError::at(path, line_number, problem))?;
            statement.clear();
        }
    }
    let counts = [reader.file.mesh.positions.len(), reader.uvs.len(), reader.normals.len()];
    // Some exporters name normals and UVs that they never write, so only a partial list is an error.
    for (kind, name) in ["vertex", "texture coordinate", "normal"]
        .into_iter()
        .enumerate()
        .filter(|(kind, _)| *kind == 0 || counts[*kind] > 0)
    {
        if let Some((line, wanted)) = reader.demands.iter().find(|(_, wanted)| wanted[kind] as usize > counts[kind]) {
            return Err(FileError::at(
                path,
                *line,
                format!("the face names {name} {}, but the file has {}", wanted[kind], counts[kind]),
            ));
        }
    }
    Ok(reader.finish(inputs, path))
}

impl Reader {
    fn statement(&mut self, statement: &[u8], line: usize) -> Result<(), String> {
        let (keyword, name) = split_keyword(statement);
        let text = String::from_utf8_lossy(statement);
        let (word, rest) = text.trim_start().split_once(char::is_whitespace).unwrap_or_default();
        // The first `strict` must be finite.
        let numbers = |least: usize, strict: usize| {
            let read = |(place, word)| if place < strict { number(word) } else { number_or_nan(word) };
            match rest.split_whitespace().enumerate().map(read).collect::<Result<Vec<_>, _>>()? {
                values if values.len() < least => {
                    Err(format!("`{word}` needs {least} numbers, but has {}", values.len()))
                }
                values => Ok(values),
            }
        };
        match (word, keyword) {
            ("v", _) => self.vertex(&numbers(3, 3)?)?,
            ("vt", _) => self.uvs.push(numbers(1, 0).map(|uv| Vec2::new(uv[0], 1.0 - uv.get(1).unwrap_or(&0.0)))?),
            ("vn", _) => self.normals.push(numbers(3, 0).map_or(Vec3::NAN, |normal| Vec3::from_slice(&normal))),
            ("f", _) => self.face(rest, line)?,
            (_, b"o") => {
                let next = self.objects.len() as u32 + 1;
                self.object = *self.objects.entry(name.into()).or_insert(next);
                self.open(0, [name]);
                self.file.meshes.extend(self.file.groups.last().cloned());
            }
            (_, b"g") => {
                let parts = name.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty());
                self.open(1, parts.chain(name.contains(&b' ').then_some(name)));
            }
            (_, b"mtllib") => self.libraries.push(name.into()),
            (_, b"usemtl") => {
                let next = self.materials.len() as u32;
                self.material = Some(*self.materials.entry(name.into()).or_insert(next));
                let (name, start) = (self.decode(name), self.file.mesh.faces.len());
                self.file.materials.push(Group { name, faces: start..start });
            }
            ("l" | "p", _) => {
                self.lines.add((word, rest), line, self.file.mesh.positions.len(), self.open_groups.concat())
            }
            ("" | "s" | "vp", _) => {}
            _ if self.unknown.len() < 4 => _ = self.unknown.insert(format!("`{word:.24}`")),
            _ => {}
        }
        Ok(())
    }

    fn vertex(&mut self, values: &[f32]) -> Result<(), String> {
        let MeshFile { mesh, colors, .. } = &mut self.file;
        if mesh.positions.len() == Mesh::MAX_VERTICES {
            return Err(format!("the mesh passes the limit of {} vertices; split or reduce it", Mesh::MAX_VERTICES));
        }
        if let [_, _, _, red, green, blue, ..] = *values {
            colors.resize(mesh.positions.len(), Vec4::INFINITY);
            colors.push(Vec4::new(red, green, blue, values.get(6).copied().unwrap_or(f32::INFINITY)));
        }
        mesh.positions.push(Vec3::from_slice(values));
        mesh.objects.push(self.object);
        Ok(())
    }

    /// Names that cannot be decoded may come out alike, so each gets a number.
    fn decode(&mut self, name: &[u8]) -> String {
        let (text, next) = (String::from_utf8_lossy(name), self.undecodable.len() + 1);
        match text.as_bytes() == name {
            true => text.into(),
            false => format!("{text}~{}", self.undecodable.entry(name.into()).or_insert(next)),
        }
    }

    fn open<'a>(&mut self, kind: usize, names: impl IntoIterator<Item = &'a [u8]>) {
        let (start, first) = (self.file.mesh.faces.len(), self.file.groups.len());
        for name in names {
            let name = self.decode(name);
            self.file.groups.push(Group { name, faces: start..start });
        }
        self.open_groups[kind] = (first..self.file.groups.len()).collect();
    }

    fn face(&mut self, text: &str, line: usize) -> Result<(), String> {
        let counts = [self.file.mesh.positions.len(), self.uvs.len(), self.normals.len()];
        let (first, mut wanted) = (self.corners.len() as u32, [0; 3]);
        for word in text.split_whitespace() {
            let mut indices = [None; 3];
            for (kind, part) in
                word.split('/').take(3).enumerate().filter(|(kind, part)| *kind == 0 || !part.is_empty())
            {
                let index = index_of(part, counts[kind]).ok_or_else(|| {
                    format!("`{word:.40}` is not a corner; vertices are numbered from 1, or back from -1")
                })?;
                (indices[kind], wanted[kind]) = (Some(index), wanted[kind].max(index + 1));
            }
            self.corners.push((indices[0].unwrap_or_default(), indices[1], indices[2]));
        }
        let (faces, end) = (&mut self.file.mesh.faces, self.corners.len() as u32);
        match end - first {
            0..=2 => {
                self.corners.truncate(first as usize);
                self.slivers.push(line);
                return Ok(());
            }
            3 => faces.push(Face::Triangle([0, 1, 2].map(|k| first + k))),
            4 => faces.push(Face::Quad([0, 1, 2, 3].map(|k| first + k))),
            count => {
                // Its vertices may be further down the file.
                self.polygons.push((faces.len(), first..end));
                faces.extend((2..count).map(|_| Face::Triangle([first; 3])));
            }
        }
        self.corner_objects.resize(self.corners.len(), self.object);
        self.file.paint_of.resize(faces.len(), self.material);
        self.open_groups.iter().flatten().for_each(|&group| self.file.groups[group].faces.end = faces.len());
        let open = self.file.materials.last_mut().into_iter().chain(self.file.meshes.last_mut());
        open.for_each(|group| group.faces.end = faces.len());
        self.demands.push((line, wanted));
        Ok(())
    }

    /// Gives each vertex the first object that it is used with.
    fn finish(mut self, inputs: &Inputs, path: &Path) -> MeshFile {
        let MeshFile { mesh, colors, .. } = &mut self.file;
        for (first, corners) in &self.polygons {
            let outline: Vec<Vec3> =
                corners.clone().map(|corner| mesh.positions[self.corners[corner as usize].0 as usize]).collect();
            for (face, places) in mesh.faces[*first..].iter_mut().zip(split_polygon(&outline)) {
                *face = Face::Triangle(places.map(|place| corners.start + place));
            }
        }
        for (corner, &object) in self.corners.iter().zip(&self.corner_objects).rev() {
            mesh.objects[corner.0 as usize] = object;
        }
        if mesh.objects.iter().all(|&object| object == mesh.objects[0]) {
            mesh.objects = Vec::new();
        }
        if !colors.is_empty() {
            colors.resize(mesh.positions.len(), Vec4::INFINITY);
            scale_to_one(colors);
        }
        let corner_at = |corner: usize| {
            let (vertex, uv, normal) = self.corners[corner];
            let uv = uv.and_then(|uv| self.uvs.get(uv as usize)).copied().unwrap_or_default();
            let normal = normal.and_then(|normal| self.normals.get(normal as usize)).copied().unwrap_or_default();
            Corner { vertex, uv, normal }
        };
        let mut file = self.file;
        file.join_corners(corner_at, !self.uvs.is_empty());
        file.meshes.retain(|mesh| !mesh.faces.is_empty());
        self.lines.finish(&mut file);
        file.groups.retain(|group| !group.faces.is_empty());
        if !self.unknown.is_empty() {
            file.warnings
                .push(format!("lines that start with {} were skipped", Vec::from_iter(self.unknown).join(", ")));
        }
        if let Some(line) = self.slivers.first() {
            let count = self.slivers.len();
            file.warnings
                .push(format!("{count} face(s) of under three corners were skipped, the first on line {line}"));
        }
        mtl::paint(&mut file, inputs, path, &self.libraries, &self.materials);
        file
    }
}
