//! Reads PLY, as text or binary. A vertex's other properties become point attributes.

use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType, ScalarType,
};

use super::FileError;
use super::mend::scale_to_one;
use super::mesh_file::{Attribute, Corner, MeshFile, Paint};
use super::output::folder_of;
use super::picture::load_picture;
use super::source::Inputs;
use super::text::{lines, split_keyword};
use crate::mesh::Mesh;

const END: &[u8] = b"end_header";
const UV_NAMES: [[&str; 2]; 3] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]];

/// An element's properties in their order.
struct Row(Vec<Property>);

impl PropertyAccess for Row {
    fn new() -> Self {
        Self(Vec::new())
    }

    fn set_property(&mut self, _: &str, property: Property) -> PropertyAccessResult {
        self.0.push(property);
        PropertyAccessResult::Set
    }
}

/// One number, or those of a list.
fn numbers(property: &Property) -> Vec<f64> {
    fn widened<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
        values.iter().map(|&value| value.into()).collect()
    }
    match property {
        Property::Char(value) => widened(&[*value]),
        Property::UChar(value) => widened(&[*value]),
        Property::Short(value) => widened(&[*value]),
        Property::UShort(value) => widened(&[*value]),
        Property::Int(value) => widened(&[*value]),
        Property::UInt(value) => widened(&[*value]),
        Property::Float(value) => widened(&[*value]),
        Property::Double(value) => widened(&[*value]),
        Property::ListChar(values) => widened(values),
        Property::ListUChar(values) => widened(values),
        Property::ListShort(values) => widened(values),
        Property::ListUShort(values) => widened(values),
        Property::ListInt(values) => widened(values),
        Property::ListUInt(values) => widened(values),
        Property::ListFloat(values) => widened(values),
        Property::ListDouble(values) => widened(values),
    }
}

struct Element<'a> {
    layout: &'a ElementDef,
    rows: Vec<Row>,
}

impl Element<'_> {
    fn lists(&self, name: &str) -> Option<impl Iterator<Item = Vec<f64>> + use<'_>> {
        let place = self.layout.properties.get_index_of(name)?;
        Some(self.rows.iter().map(move |row| row.0.get(place).map(numbers).unwrap_or_default()))
    }

    fn columns<const N: usize>(&self, names: [&str; N]) -> Option<Vec<[f32; N]>> {
        let mut all = vec![[0.0; N]; self.rows.len()];
        for (place, name) in names.into_iter().enumerate() {
            let full_scale = match self.layout.properties.get(name)?.data_type {
                PropertyType::List(..) => return None,
                PropertyType::Scalar(ScalarType::UChar) if is_color(name) => 255.0,
                PropertyType::Scalar(ScalarType::UShort) if is_color(name) => 65535.0,
                PropertyType::Scalar(_) => 1.0,
            };
            all.iter_mut().zip(self.lists(name)?).for_each(|(own, value)| own[place] = (value[0] / full_scale) as f32);
        }
        Some(all)
    }
}

fn is_color(name: &str) -> bool {
    ["red", "green", "blue", "alpha"].contains(&name)
}

/// The file as the crate reads it, the number of each of its lines in the original, and the texture that it names.
fn tidied(bytes: &[u8]) -> (Vec<u8>, Vec<usize>, Option<String>) {
    let is_end = |&at: &usize| bytes[at..].starts_with(END) && at > 0 && bytes[at - 1].is_ascii_whitespace();
    let end = (0..bytes.len()).find(is_end).map_or(bytes.len(), |at| at + END.len());
    let is_text = lines(&bytes[..end])
        .map(|own| split_keyword(own.0))
        .any(|own| own.0 == b"format" && own.1.starts_with(b"ascii"));
    let (text, rest) = bytes.split_at(if is_text { bytes.len() } else { end });
    let (mut tidy, mut numbers, mut texture) = (Vec::new(), Vec::new(), None);
    for (line, number) in lines(text) {
        match split_keyword(line) {
            (b"comment" | b"obj_info" | b"", rest) => {
                let (word, name) = split_keyword(rest);
                texture = texture.or((word == b"TextureFile").then(|| String::from_utf8_lossy(name).into()));
            }
            _ => {
                tidy.extend(line.trim_ascii().iter().chain(b"\n"));
                numbers.push(number);
            }
        }
    }
    tidy.extend(rest.iter().skip_while(|&&byte| byte != b'\n').skip(1));
    (tidy, numbers, texture)
}

fn add_vertices(file: &mut MeshFile, vertices: &Element) -> Result<(Vec<Corner>, bool), String> {
    let positions =
        vertices.columns(["x", "y", "z"]).ok_or("has vertices with no `x`, `y` and `z`; export it again")?;
    file.mesh.positions = positions.into_iter().map(Vec3::from).collect();
    let alphas = vertices.columns(["alpha"]).into_iter().flatten().chain(std::iter::repeat([f32::INFINITY]));
    let colors = vertices.columns(["red", "green", "blue"]).into_iter().flatten();
    file.colors = colors.zip(alphas).map(|(color, [alpha])| Vec3::from(color).extend(alpha)).collect::<Vec<Vec4>>();
    scale_to_one(&mut file.colors);

    let is_own = |name: &str| {
        !is_color(name)
            && !["x", "y", "z", "nx", "ny", "nz"].iter().chain(UV_NAMES.as_flattened()).any(|own| *own == name)
    };
    for name in vertices.layout.properties.keys().filter(|name| is_own(name)) {
        let values = vertices.columns([name]).into_iter().flatten().map(|[value]| Vec3::ZERO.with_x(value)).collect();
        file.attributes.push(Attribute { name: name.clone(), is_vector: false, values });
    }
    let (uvs, normals) =
        (UV_NAMES.into_iter().find_map(|names| vertices.columns(names)), vertices.columns(["nx", "ny", "nz"]));
    let corner = |vertex: usize| Corner {
        vertex: vertex as u32,
        uv: uvs.as_ref().map_or(Vec2::ZERO, |all| Vec2::new(all[vertex][0], 1.0 - all[vertex][1])),
        normal: normals.as_ref().map_or(Vec3::ZERO, |all| all[vertex].into()),
    };
    Ok(((0..vertices.rows.len()).map(corner).collect(), uvs.is_some()))
}

fn assemble(elements: &[Element]) -> Result<MeshFile, String> {
    let (named, mut file) = (|name: &str| elements.iter().find(|own| own.layout.name == name), MeshFile::default());
    let (of_vertices, mut has_uvs) =
        add_vertices(&mut file, named("vertex").ok_or("has no vertices; export it again")?)?;
    let corner_of = |what: &str, index: usize, vertex: f64| {
        let corner = of_vertices.get(vertex as usize).filter(|_| vertex >= 0.0).copied();
        corner.ok_or_else(|| format!("{what} {index} names vertex {vertex}, but the file has {}", of_vertices.len()))
    };
    let mut corners = Vec::new();
    if let Some(faces) = named("face") {
        let polygons = faces.lists("vertex_indices").or_else(|| faces.lists("vertex_index"));
        let mut uvs = faces.lists("texcoord");
        has_uvs |= uvs.is_some();
        for (index, polygon) in polygons.ok_or("has faces with no `vertex_indices`; export it again")?.enumerate() {
            let first = corners.len();
            polygon.into_iter().try_for_each(|vertex| corner_of("face", index, vertex).map(|own| corners.push(own)))?;
            let uvs = uvs.as_mut().and_then(Iterator::next).unwrap_or_default();
            for (corner, &[u, v]) in corners[first..].iter_mut().zip(uvs.as_chunks().0) {
                corner.uv = Vec2::new(u as f32, 1.0 - v as f32);
            }
            file.add_polygon(&corners, first);
        }
    }
    let edges = named("edge").and_then(|edges| edges.columns(["vertex1", "vertex2"]));
    for (index, ends) in edges.into_iter().flatten().enumerate() {
        let [a, b] = ends.map(|end| corner_of("edge", index, end.into()));
        file.segments.push([a?.vertex, b?.vertex]);
    }
    if file.mesh.faces.is_empty() && file.segments.is_empty() {
        return Err("is a point cloud; export it with its faces".into());
    }
    file.join_corners(|corner| corners[corner], has_uvs);
    Ok(file)
}

fn check_counts(header: &Header, length: usize) -> Result<(), String> {
    for ElementDef { name, count, .. } in header.elements.values() {
        let most = Mesh::MAX_VERTICES * if name == "vertex" { 1 } else { 2 };
        if *count > most {
            return Err(format!("passes the limit of {most} of `{name:.40}`; split or reduce it"));
        }
    }
    let values = header.elements.values().map(|own| own.count * own.properties.len().max(1));
    if values.sum::<usize>() > length {
        return Err("is not as long as its header says; export or copy it again".into());
    }
    Ok(())
}

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    let (bytes, line_numbers, texture) = tidied(&inputs.mostly_text(path)?);
    let (parser, mut reader) = (Parser::<Row>::new(), Reader::new(&bytes[..]));
    let damaged = |error: ParseError, is_text: bool| {
        let (line, text) = (error.line().filter(|_| is_text), error.to_string());
        let cause = error.line().and(text.split_once(": ")).map_or(&*text, |own| own.1);
        let cause = cause.split("Error:").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let line = line.and_then(|line| line_numbers.get(line.saturating_sub(1)).or(line_numbers.last())).copied();
        FileError { line, ..FileError::new(path, format!("is not valid PLY ({cause:.160}); export it again")) }
    };
    let header = parser.read_header(&mut reader).map_err(|error| damaged(error, true))?;
    check_counts(&header, bytes.len()).map_err(|problem| FileError::new(path, problem))?;
    let element = |layout| {
        let rows = parser.read_payload_for_element(&mut reader, layout, &header);
        Ok(Element { layout, rows: rows.map_err(|error| damaged(error, header.encoding == Encoding::Ascii))? })
    };
    let elements = header.elements.values().map(element).collect::<Result<Vec<_>, FileError>>()?;
    let mut file = assemble(&elements).map_err(|problem| FileError::new(path, problem))?;
    match texture.map(|name| (load_picture(inputs, &folder_of(path).join(name.replace('\\', "/"))), name)) {
        Some((Ok(picture), name)) => {
            file.paints.push(Paint::new(name, Vec3::ONE, Some(Arc::new(picture))));
            file.paint_of = vec![Some(0); file.mesh.faces.len()];
        }
        Some((Err(error), _)) => file.warnings.push(format!("a texture is left out: {error}")),
        None => {}
    }
    Ok(file)
}
