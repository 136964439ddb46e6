//! Reads Wavefront OBJ. The usual crates renumber vertices, and caches must keep the file's own order.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use glam::{Vec2, Vec3, Vec4};

use super::mesh_file::{Group, MeshFile};
use super::source::Inputs;
use super::text::number;
use super::{FileError, mtl};
use crate::mesh::{Face, Mesh};

/// A face's corner: its position, UV and normal, each numbered from 0.
type Corner = (u32, Option<u32>, Option<u32>);

#[derive(Default)]
struct Reader {
    file: MeshFile,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// The faces of the mesh number these until the end.
    corners: Vec<Corner>,
    /// Each face line, and the most positions, UVs and normals that it asks for.
    demands: Vec<(usize, [u32; 3])>,
    /// The names from the last `o` and the last `g`.
    open_groups: [Vec<usize>; 2],
    /// The number of each `o`'s name, from 1, and that of the last.
    objects: HashMap<String, u32>,
    object: u32,
    /// For each of `corners`.
    corner_objects: Vec<u32>,
    libraries: Vec<String>,
    materials: Vec<String>,
    material: Option<u32>,
    unknown: BTreeSet<String>,
}

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    let mut reader = Reader::default();
    let mut statement = String::new();
    for (line, line_number) in inputs.text(path)?.lines().chain([""]).zip(1..) {
        let line = line.split('#').next().unwrap_or_default().trim();
        statement.push_str(line.trim_end_matches('\\'));
        statement.push(' ');
        if !line.ends_with('\\') {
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
    fn statement(&mut self, statement: &str, line: usize) -> Result<(), String> {
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        let numbers = |least: usize| match rest.split_whitespace().map(number).collect::<Result<Vec<_>, _>>()? {
            values if values.len() < least => {
                Err(format!("`{keyword}` needs {least} numbers, but has {}", values.len()))
            }
            values => Ok(values),
        };
        match keyword {
            "v" => self.vertex(&numbers(3)?)?,
            "vt" => self.uvs.push(numbers(1).map(|uv| Vec2::new(uv[0], 1.0 - uv.get(1).unwrap_or(&0.0)))?),
            // Exporters write NaN for the normals of degenerate faces; those are computed instead.
            "vn" => self.normals.push(numbers(3).map_or(Vec3::ZERO, |normal| Vec3::from_slice(&normal))),
            "f" => self.face(rest, line)?,
            "o" => {
                let next = self.objects.len() as u32 + 1;
                self.object = *self.objects.entry(rest.trim().into()).or_insert(next);
                self.open(0, [rest.trim()]);
            }
            "g" => self.open(1, rest.split_whitespace().chain(rest.trim().contains(' ').then(|| rest.trim()))),
            "mtllib" => self.libraries.push(rest.trim().into()),
            "usemtl" => {
                let known = self.materials.iter().position(|name| name == rest.trim());
                self.material = Some(known.unwrap_or(self.materials.len()) as u32);
                self.materials.extend(known.is_none().then(|| rest.trim().into()));
            }
            "" | "s" | "l" | "p" | "vp" => {}
            _ if self.unknown.len() < 4 => _ = self.unknown.insert(format!("`{keyword:.24}`")),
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
            colors.resize(mesh.positions.len(), Vec4::ONE);
            colors.push(Vec4::new(red, green, blue, values.get(6).copied().unwrap_or(1.0)));
        }
        mesh.positions.push(Vec3::from_slice(values));
        mesh.objects.push(self.object);
        Ok(())
    }

    fn open<'a>(&mut self, kind: usize, names: impl IntoIterator<Item = &'a str>) {
        let (start, first) = (self.file.mesh.faces.len(), self.file.groups.len());
        self.file.groups.extend(names.into_iter().map(|name| Group { name: name.into(), faces: start..start }));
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
                let index = part
                    .parse::<i32>()
                    .ok()
                    .map(|index| i64::from(index) + if index < 0 { counts[kind] as i64 } else { -1 });
                let index = index.and_then(|index| u32::try_from(index).ok());
                let index = index.ok_or_else(|| {
                    format!("`{word:.40}` is not a corner; vertices are numbered from 1, or back from -1")
                })?;
                (indices[kind], wanted[kind]) = (Some(index), wanted[kind].max(index + 1));
            }
            self.corners.push((indices[0].unwrap_or_default(), indices[1], indices[2]));
        }
        self.corner_objects.resize(self.corners.len(), self.object);
        let faces = &mut self.file.mesh.faces;
        match self.corners.len() as u32 - first {
            count @ 0..=2 => return Err(format!("a face needs three corners, but this one has {count}")),
            4 => faces.push(Face::Quad([0, 1, 2, 3].map(|k| first + k))),
            count => faces.extend((1..count - 1).map(|k| Face::Triangle([first, first + k, first + k + 1]))),
        }
        self.file.paint_of.resize(faces.len(), self.material);
        self.open_groups.iter().flatten().for_each(|&group| self.file.groups[group].faces.end = faces.len());
        self.demands.push((line, wanted));
        Ok(())
    }

    /// Gives each vertex the first object and UV that it is used with, and makes a copy of it for every other UV.
    fn finish(mut self, inputs: &Inputs, path: &Path) -> MeshFile {
        let MeshFile { mesh, colors, originals, .. } = &mut self.file;
        let count = mesh.positions.len();
        for (corner, &object) in self.corners.iter().zip(&self.corner_objects).rev() {
            mesh.objects[corner.0 as usize] = object;
        }
        if mesh.objects.iter().all(|&object| object == mesh.objects[0]) {
            mesh.objects = Vec::new();
        }
        let uv_of = |uv: Option<u32>| uv.and_then(|uv| self.uvs.get(uv as usize)).copied().unwrap_or_default();
        let (mut uvs, mut normals) = (vec![None; count], vec![Vec3::ZERO; count]);
        let mut copies = HashMap::new();
        let mut vertex_for = |corner: u32| {
            let (vertex, uv, normal) = self.corners[corner as usize];
            normals[vertex as usize] +=
                normal.and_then(|normal| self.normals.get(normal as usize)).unwrap_or(&Vec3::ZERO);
            if *uvs[vertex as usize].get_or_insert(uv_of(uv)) == uv_of(uv) {
                return vertex;
            }
            *copies.entry((vertex, uv_of(uv).to_array().map(f32::to_bits))).or_insert_with(|| {
                originals.push(vertex);
                uvs.push(Some(uv_of(uv)));
                uvs.len() as u32 - 1
            })
        };
        mesh.faces.iter_mut().for_each(|face| *face = face.map(&mut vertex_for));
        if !colors.is_empty() {
            colors.resize(count, Vec4::ONE);
        }
        for &original in originals.iter() {
            mesh.positions.push(mesh.positions[original as usize]);
            normals.push(normals[original as usize]);
            mesh.objects.extend(mesh.objects.get(original as usize).copied());
            colors.extend(colors.get(original as usize).copied());
        }
        if !self.uvs.is_empty() {
            mesh.uvs = uvs.into_iter().map(Option::unwrap_or_default).collect();
        }
        mesh.normals = normals.into_iter().map(Vec3::try_normalize).collect::<Option<_>>().unwrap_or_default();

        let mut file = MeshFile { vertex_count: count, ..self.file };
        file.groups.retain(|group| !group.faces.is_empty());
        if !self.unknown.is_empty() {
            file.warnings
                .push(format!("lines that start with {} were skipped", Vec::from_iter(self.unknown).join(", ")));
        }
        mtl::paint(&mut file, inputs, path, &self.libraries, &self.materials);
        file
    }
}
