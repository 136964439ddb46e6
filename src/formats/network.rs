//! Neural garments, as safetensors files.

use std::collections::HashMap;
use std::path::Path;

use safetensors::{Dtype, SafeTensors};

use super::FileError;
use super::source::Inputs;
use crate::cook::{Network, Tensors};

const FORMAT: &str = "drapery-neural-garment";
const VERSION: u32 = 2;

pub(crate) fn decode_tensors(bytes: &[u8], path: &Path) -> Result<Tensors, FileError> {
    let damaged = |error| {
        FileError::new(path, format!("is cut short, or is no safetensors file ({error}); copy or train it again"))
    };
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let about = header.metadata().clone().unwrap_or_else(HashMap::new);
    if about.get("format").is_none_or(|format| format != FORMAT) {
        return Err(FileError::new(path, "is not a drapery model; make one with `drapery train`"));
    }
    if let version = about.get("version").map_or("none", String::as_str)
        && !version.parse().is_ok_and(|own| (1..=VERSION).contains(&own))
    {
        return Err(FileError::new(
            path,
            format!("has version {version:.10}, but this drapery reads up to {VERSION}; update it"),
        ));
    }
    let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let floats = file.iter().filter(|(_, tensor)| tensor.dtype() == Dtype::F32);
    Ok(floats
        .map(|(name, tensor)| (name.into(), (tensor.shape().to_vec(), bytemuck::pod_collect_to_vec(tensor.data()))))
        .collect())
}

#[cfg(feature = "train")]
pub(crate) fn write_tensors(path: &Path, tensors: &Tensors) -> Result<(), FileError> {
    use safetensors::tensor::TensorView;
    let view = |(name, (shape, values)): (_, &'_ (Vec<usize>, Vec<f32>))| {
        (name, shape.clone(), values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
    };
    let raw: Vec<(&String, _, _)> = tensors.iter().map(view).collect();
    let views = raw.iter().map(|(name, shape, bytes)| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
    let about = HashMap::from([("format".into(), FORMAT.into()), ("version".into(), VERSION.to_string())]);
    let bytes = views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, Some(about)));
    super::write_file(path, &bytes.map_err(|error| FileError::new(path, error))?)
}

pub(crate) fn decode_network(bytes: &[u8], path: &Path) -> Result<Network, FileError> {
    let tensors = decode_tensors(bytes, path)?.into_iter().map(|(name, (shape, values))| (name, shape, values));
    Network::new(tensors).map_err(|error| FileError::new(path, error))
}

/// Reads a model that `drapery train` wrote.
pub fn read_network(path: &Path) -> Result<Network, FileError> {
    decode_network(&Inputs::on_disk().bytes(path)?, path)
}
