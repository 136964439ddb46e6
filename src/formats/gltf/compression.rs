//! Expands meshopt's and Draco's data into buffers of their own, and points the glTF at those.

use draco_core::decode_limits::DecodeLimits;
use draco_core::{DecoderBuffer, MeshDecoder};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

use super::document::items;
use crate::mesh::Mesh;

const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const EXTENSIONS: [&str; 3] = ["EXT_meshopt_compression", "KHR_meshopt_compression", DRACO];
/// Bytes that all of a file's data may expand to.
const MAX_EXPANDED: usize = 1 << 30;
const FLOAT: u32 = 5126;
const UNSIGNED: u32 = 5125;

/// Of a buffer or a view.
pub(super) fn meshopt_of(owner: &Value) -> Option<&Value> {
    EXTENSIONS[..2].iter().find_map(|name| owner["extensions"].get(name))
}

fn number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

struct Expander<'a> {
    buffers: &'a mut Vec<Vec<u8>>,
    /// Bytes.
    allowance: usize,
}

impl Expander<'_> {
    fn bytes_of(&self, view: &Value) -> Result<&[u8], String> {
        let start = number(&view["byteOffset"]).unwrap_or(0);
        let bytes = || self.buffers.get(number(&view["buffer"])?)?.get(start..)?.get(..number(&view["byteLength"])?);
        bytes().ok_or("it lies outside its buffer".into())
    }

    fn reserve(&mut self, count: usize, size: usize) -> Result<(), String> {
        let left = count.checked_mul(size).and_then(|length| self.allowance.checked_sub(length));
        left.map(|left| self.allowance = left).ok_or("the file passes the limit of 1 GiB once expanded".into())
    }

    fn view_of(&mut self, bytes: Vec<u8>) -> Value {
        let view = json!({ "buffer": self.buffers.len(), "byteLength": bytes.len() });
        self.buffers.push(bytes);
        view
    }

    fn meshopt(&mut self, packed: &Value) -> Result<Vec<u8>, String> {
        let (count, stride) = number(&packed["count"]).zip(number(&packed["byteStride"])).ok_or("it has no size")?;
        self.reserve(count, stride)?;
        let decode = match packed["mode"].as_str().unwrap_or_default() {
            "ATTRIBUTES" => codec::decode_vertex_buffer,
            "TRIANGLES" => codec::decode_index_buffer,
            "INDICES" => codec::decode_index_sequence,
            other => return Err(format!("its mode `{other:.24}` is unknown")),
        };
        let workspace = &mut Workspace::default();
        let mut bytes = decode(count, stride, self.bytes_of(packed)?, workspace).map_err(|error| error.to_string())?;
        let unfilter = match packed["filter"].as_str().unwrap_or("NONE") {
            "NONE" => return Ok(bytes),
            "OCTAHEDRAL" => codec::decode_filter_oct,
            "QUATERNION" => codec::decode_filter_quat,
            "EXPONENTIAL" => codec::decode_filter_exp,
            "COLOR" => codec::decode_filter_color,
            other => return Err(format!("its filter `{other:.24}` is unknown")),
        };
        unfilter(&mut bytes, count, stride, workspace).map_err(|error| error.to_string())?;
        Ok(bytes)
    }

    /// Returns the number of a new accessor.
    fn add_accessor(&mut self, tables: &mut Tables, mut accessor: Value, bytes: &[u8]) -> Value {
        accessor["bufferView"] = tables.views.len().into();
        tables.views.push(self.view_of(bytes.to_vec()));
        tables.accessors.push(accessor);
        (tables.accessors.len() - 1).into()
    }

    fn draco(&mut self, primitive: &mut Value, tables: &mut Tables) -> Result<(), String> {
        let packed = primitive["extensions"][DRACO].take();
        let view = number(&packed["bufferView"]).and_then(|view| tables.views.get(view)).ok_or("it has no view")?;
        let most = Mesh::MAX_VERTICES as u64;
        let limits = DecodeLimits::default().with_max_points(most).with_max_faces(2 * most);
        let limits = limits.with_max_decoded_bytes(self.allowance as u64);
        let (mut source, mut mesh) =
            (DecoderBuffer::new(self.bytes_of(view)?).with_limits(limits), draco_core::Mesh::new());
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| error.to_string())?;

        self.reserve(mesh.num_faces(), size_of::<[u32; 3]>())?;
        let corners: Vec<u32> = mesh.faces().iter().flatten().map(|corner| corner.0).collect();
        let accessor = json!({ "componentType": UNSIGNED, "count": corners.len(), "type": "SCALAR" });
        primitive["indices"] = self.add_accessor(tables, accessor, bytemuck::cast_slice(&corners));
        primitive["mode"] = 4.into();
        for (name, id) in packed["attributes"].as_object().into_iter().flatten() {
            let Some(place) = primitive.get_mut("attributes").and_then(|own| own.get_mut(name)) else { continue };
            let attribute = id.as_u64().and_then(|id| mesh.attribute_by_unique_id(id.try_into().ok()?));
            let attribute = attribute.filter(|own| (1..=4).contains(&own.num_components()));
            let (attribute, count) = (attribute.ok_or(format!("it lacks {name:.40}"))?, mesh.num_points());
            let (width, declared) =
                (attribute.num_components().into(), number(place).and_then(|own| tables.accessors.get(own)));
            self.reserve(count, 4 * width)?;
            let unit = declared.map_or(1.0, full_scale);
            let values: Vec<f32> = attribute.read_f32s(count, width).iter().map(|value| value / unit).collect();
            let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
            let accessor = json!({ "componentType": FLOAT, "count": count, "type": kind });
            *place = self.add_accessor(tables, accessor, bytemuck::cast_slice(&values));
        }
        Ok(())
    }
}

/// The stored value that stands for 1.
fn full_scale(accessor: &Value) -> f32 {
    match accessor["componentType"].as_u64().filter(|_| accessor["normalized"] == true) {
        Some(5120) => 127.0,
        Some(5121) => 255.0,
        Some(5122) => 32767.0,
        Some(5123) => 65535.0,
        _ => 1.0,
    }
}

struct Tables {
    views: Vec<Value>,
    accessors: Vec<Value>,
}

pub(super) fn expand(json: &mut Value, buffers: &mut Vec<Vec<u8>>) -> Result<(), String> {
    let (stored, mut expander) = (buffers.len(), Expander { buffers, allowance: MAX_EXPANDED });
    let damaged = |what: String, problem| format!("{what} cannot be expanded: {problem}; compress the file again");
    let [views, accessors] = ["bufferViews", "accessors"].map(|key| items(json, key).map(Value::take).collect());
    let mut tables = Tables { views, accessors };
    for (index, view) in tables.views.iter_mut().enumerate() {
        let Some(packed) = meshopt_of(view) else { continue };
        let bytes = expander.meshopt(packed).map_err(|problem| damaged(format!("meshopt's view {index}"), problem))?;
        let stride = view["byteStride"].take();
        *view = expander.view_of(bytes);
        view["byteStride"] = stride;
    }
    for (index, mesh) in items(json, "meshes").enumerate() {
        for primitive in items(mesh, "primitives").filter(|own| own["extensions"][DRACO].is_object()) {
            expander
                .draco(primitive, &mut tables)
                .map_err(|problem| damaged(format!("Draco's mesh {index}"), problem))?;
        }
    }
    if let Some(root) = json.as_object_mut() {
        let added = expander.buffers[stored..].iter().map(|bytes| json!({ "byteLength": bytes.len() }));
        root.get_mut("buffers")
            .and_then(Value::as_array_mut)
            .into_iter()
            .zip([added])
            .for_each(|(own, more)| own.extend(more));
        root.extend([("bufferViews".into(), tables.views.into()), ("accessors".into(), tables.accessors.into())]);
    }
    Ok(())
}
