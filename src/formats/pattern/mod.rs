//! Sewing patterns in GarmentCode's JSON, and in the older form of its templates.

mod curve;
mod cut;
mod triangulate;

#[cfg(feature = "scene")]
pub(crate) use cut::Cutting;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use serde::de::DeserializeSeed;
use serde_json::Value;

use self::curve::Curve;
use super::FileError;
use super::json::{KeysAt, make_numbers_whole};
use super::mesh_file::MeshFile;
use super::names::{composed, encoding_advice, suggest};
use super::source::Inputs;

const MAX_EDGES: usize = 20_000;

#[derive(Clone, Debug)]
struct Panel {
    name: String,
    /// Head to tail round the panel, each as a fine line in metres.
    edges: Vec<Curve>,
    placement: Affine3A,
}

#[derive(Clone, Copy, Debug)]
struct Stitch {
    /// A panel and one of its edges, twice.
    sides: [[usize; 2]; 2],
    /// Whether the start of one edge meets the start of the other.
    alike: bool,
}

/// Flat panels, placed round a body, and the stitches that join their edges.
#[derive(Clone, Debug)]
pub struct Pattern {
    path: PathBuf,
    panels: Vec<Panel>,
    stitches: Vec<Stitch>,
}

fn numbers<const N: usize>(value: &Value, what: &str) -> Result<[f32; N], String> {
    let bounded = |part: &Value| part.as_f64().filter(|number| number.abs() < 1e7).map(|number| number as f32);
    let parts: Option<Vec<f32>> = value.as_array().and_then(|parts| parts.iter().map(bounded).collect());
    parts.and_then(|parts| parts.try_into().ok()).ok_or_else(|| format!("{what} must be a list of {N} numbers"))
}

fn list<'a>(table: &'a Value, key: &str) -> Result<&'a [Value], String> {
    table[key].as_array().map(Vec::as_slice).ok_or_else(|| format!("needs a list `{key}`"))
}

impl Panel {
    fn read(name: &str, json: &Value, properties: &Value, unit: f32) -> Result<Self, String> {
        let vertices = list(json, "vertices")?.iter().map(|vertex| numbers(vertex, "a vertex").map(Vec2::from));
        let vertices = vertices.collect::<Result<Vec<_>, _>>()?;
        let (mut edges, mut ends) = (Vec::new(), Vec::new());
        for (index, edge) in list(json, "edges")?.iter().enumerate() {
            let [from, to] = numbers(&edge["endpoints"], &format!("`endpoints` of edge {index}"))?.map(|end| {
                vertices.get(end as usize).filter(|_| end >= 0.0 && end.fract() == 0.0).ok_or_else(|| {
                    format!("edge {index} names vertex {end}, but there are {}, numbered from 0", vertices.len())
                })
            });
            ends.push([*from?, *to?]);
            let absolute = properties["curvature_coords"] == "absolute";
            let curve = Curve::read(ends[index], &edge["curvature"], absolute, unit);
            edges.push(curve.map_err(|problem| format!("edge {index}: {problem}"))?);
        }
        if edges.len() < 2 {
            return Err("needs at least two edges".into());
        }
        if let Some(index) = (0..ends.len()).find(|&index| ends[index][1] != ends[(index + 1) % ends.len()][0]) {
            return Err(format!(
                "edge {index} does not end where the next begins; list the edges in order round the panel"
            ));
        }
        let vector =
            |key: &str| json.get(key).map_or(Ok([0.0; 3]), |value| numbers(value, &format!("`{key}`"))).map(Vec3::from);
        let (turn, shift) = (vector("rotation")?.map(f32::to_radians), vector("translation")? * unit);
        // Normalising moves the vertices' mean into the translation, where the rotation does not act on it.
        let normalised = properties["normalize_panel_translation"] == true;
        let mean = if normalised {
            (vertices.iter().sum::<Vec2>() * unit / vertices.len() as f32).extend(0.0)
        } else {
            Vec3::ZERO
        };
        let placement =
            Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x), shift + mean)
                * Affine3A::from_translation(-mean);
        Ok(Self { name: name.into(), edges, placement })
    }

    fn place(&self, point: Vec2) -> Vec3 {
        self.placement.transform_point3(point.extend(0.0))
    }
}

impl Stitch {
    /// Where the file's edges are not `directed`, the nearest ends meet. `places` has each panel's, by its name.
    fn read(json: &Value, panels: &[Panel], places: &HashMap<String, usize>, directed: bool) -> Result<Self, String> {
        let side = |json: &Value| {
            let name = json["panel"].as_str().ok_or("needs two sides, each with a `panel` and an `edge`")?;
            let names = || panels.iter().map(|panel| panel.name.as_str());
            let panel = *places
                .get(&composed(name))
                .ok_or_else(|| format!("names the panel `{name}`, which is not there; {}", suggest(name, names())))?;
            let (edge, count) = (&json["edge"], panels[panel].edges.len());
            let found = edge.as_u64().map(|edge| edge as usize).filter(|&edge| edge < count);
            found
                .map(|edge| [panel, edge])
                .ok_or_else(|| format!("names edge {edge} of panel `{name}`, which has {count} edges, numbered from 0"))
        };
        let sides = [side(&json[0])?, side(&json[1])?];
        if sides[0] == sides[1] {
            return Err(format!(
                "joins edge {} of panel `{}` to itself; name two edges",
                sides[0][1], panels[sides[0][0]].name
            ));
        }
        let [[a, b], [c, d]] =
            sides.map(|[panel, edge]| panels[panel].edges[edge].ends().map(|end| panels[panel].place(end)));
        let nearest_alike = a.distance(c) + b.distance(d) < a.distance(d) + b.distance(c);
        Ok(Self { sides, alike: json[2] == "right_wrong" || !directed && nearest_alike })
    }
}

impl Pattern {
    /// Metres between the vertices of a garment, unless another length is asked for.
    pub const EDGE_LENGTH: f32 = 0.02;

    /// Reads a pattern's JSON.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::parse(&Inputs::on_disk().text(path)?, path)
    }

    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        let reader = || json_comments::StripComments::new(text.as_bytes());
        let malformed = |error: serde_json::Error| {
            FileError::at(path, error.line(), format!("is not valid JSON: {error}{}", encoding_advice(text)))
        };
        let mut json: Value = serde_json::from_reader(reader()).map_err(malformed)?;
        make_numbers_whole(&mut json);
        let (pattern, properties, refuse) =
            (&json["pattern"], &json["properties"], |problem: String| FileError::new(path, problem));
        let panels = pattern["panels"].as_object().filter(|panels| !panels.is_empty());
        let panels = panels.ok_or_else(|| {
            refuse("is not a sewing pattern: it needs `pattern.panels`, as GarmentCode writes them".into())
        })?;
        let names = KeysAt(&["pattern", "panels"]).deserialize(&mut serde_json::Deserializer::from_reader(reader()));
        let mut places = HashMap::new();
        for (place, name) in names.map_err(malformed)?.iter().enumerate() {
            if places.insert(composed(name), place).is_some() {
                return Err(refuse(format!(
                    "has two panels called `{name}`; give each its own name{}",
                    encoding_advice(name)
                )));
            }
        }
        if places.len() != panels.len() {
            return Err(refuse("has two lists of `panels`; keep one".into()));
        }
        if panels.values().filter_map(|panel| panel["edges"].as_array()).map(Vec::len).sum::<usize>() > MAX_EDGES {
            return Err(refuse(format!("has more than the limit of {MAX_EDGES} edges; split it")));
        }
        let units = properties
            .get("units_in_meter")
            .map_or(Some(100.0), Value::as_f64)
            .filter(|units| (1e-3..=1e6).contains(units));
        let unit = units
            .ok_or_else(|| refuse("`units_in_meter` must be a number above 0; 100 is centimetres".into()))?
            .recip() as f32;
        let panel = |(name, json): (&String, &Value)| {
            Panel::read(name, json, properties, unit).map_err(|problem| refuse(format!("panel `{name}`: {problem}")))
        };
        let panels = panels.iter().map(panel).collect::<Result<Vec<_>, _>>()?;
        let directed = properties["normalized_edge_loops"] == true;
        let stitch = |(index, json)| {
            Stitch::read(json, &panels, &places, directed)
                .map_err(|problem| refuse(format!("stitch {index} {problem}")))
        };
        let stitches = if pattern.get("stitches").is_some() { list(pattern, "stitches").map_err(refuse)? } else { &[] };
        let stitches = stitches.iter().enumerate().map(stitch).collect::<Result<_, _>>()?;
        Ok(Self { path: path.into(), panels, stitches })
    }

    /// The panels' names.
    pub fn panel_names(&self) -> Vec<&str> {
        self.panels.iter().map(|panel| panel.name.as_str()).collect()
    }

    /// How many pairs of edges are joined.
    pub fn stitch_count(&self) -> usize {
        self.stitches.len()
    }

    /// The garment with edges of about this many metres, before it is sewn: each seam lies halfway between its panels.
    /// The UVs are the pattern in metres, and each panel is a group.
    pub fn mesh(&self, edge_length: f32) -> Result<MeshFile, FileError> {
        Ok(self.cut(edge_length)?.garment)
    }
}
