//! A glTF's JSON, and the buffer that a GLB holds beside it.

use std::path::Path;

use serde_json::Value;

use crate::formats::FileError;
use crate::formats::names::encoding_advice;
use crate::formats::source::Inputs;

pub(crate) struct Container {
    pub json: Value,
    pub blob: Option<Vec<u8>>,
}

fn old_version(version: impl std::fmt::Display) -> String {
    format!("is glTF {version}, but drapery reads 2.0; export or convert it to that")
}

/// The first chunk of JSON and the first of data. Others are ignored, as the specification asks.
fn chunks(glb: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let cut_short = || "is not as long as its header says; export or copy it again".to_string();
    let number = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let version = number(glb, 4).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(old_version(format!("{version}.0")));
    }
    let mut rest = number(glb, 8).and_then(|length| glb.get(12..length)).ok_or_else(cut_short)?;
    let (mut json, mut blob) = (None, None);
    while let Some((header, after)) = rest.split_first_chunk::<8>() {
        let chunk;
        (chunk, rest) = number(header, 0).and_then(|length| after.split_at_checked(length)).ok_or_else(cut_short)?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => blob = blob.or(Some(chunk)),
            _ => {}
        }
    }
    Ok((json.ok_or("has no chunk of JSON; export it again")?, blob))
}

impl Container {
    pub fn read(inputs: &Inputs, path: &Path) -> Result<Self, FileError> {
        Self::parse(&inputs.bytes(path)?).map_err(|problem| FileError::new(path, problem))
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let (json, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        let text = encoding_rs::UTF_8.decode(json).0;
        // Some exporters pad the chunk with zeros instead of spaces.
        let json: Value = serde_json::from_str(text.trim_end_matches('\0'))
            .map_err(|error| format!("is not valid glTF 2.0: {error}{}", encoding_advice(&text)))?;
        let version = &json["asset"]["version"];
        let version = version.as_str().map_or(version.as_f64().map(|own| format!("{own:.1}")), |own| Some(own.into()));
        match version.filter(|version| !version.starts_with('2')) {
            Some(version) => Err(old_version(format!("{version:.10}"))),
            None => Ok(Self { json, blob: blob.map(<[u8]>::to_vec) }),
        }
    }
}
