//! A cooked shape as bytes. `docs/games.md` has their layout.

mod codec;
mod recipe;
mod tables;

pub(crate) use codec::{Codec, codec, plain};
pub(super) use recipe::{Recipe, Source};
pub(super) use tables::all_under;

use std::sync::Arc;

use self::tables::TABLES_VERSION;
use super::anchors::InnerAnchors;
use super::levels::Level;
use super::shape::ClothShape;
use crate::desc::{CookOptions, VertexMaps};
use crate::error::{Error, Result, invalid};
use crate::mesh::Mesh;

const MAGIC: &[u8; 8] = b"DRAPCOOK";
const VERSION: u32 = 1;

fn damaged() -> Error {
    invalid("the cooked shape", "is cut short or damaged; cook it again")
}

/// All between the version and the checksum.
fn body_of(bytes: &[u8]) -> Result<&[u8]> {
    let not_one = || invalid("the data", "is not a cooked drapery shape; make one with `drapery cook`");
    let mut body = bytes.strip_prefix(MAGIC).ok_or_else(not_one)?;
    let version = u32::take(&mut body).ok_or_else(damaged)?;
    if version != VERSION {
        let problem = format!("has version {version}, but this drapery reads up to {VERSION}; update it");
        return Err(invalid("the cooked shape", problem));
    }
    let (body, sum) = body.split_last_chunk().ok_or_else(damaged)?;
    if u32::from_le_bytes(*sum) == crc32fast::hash(&bytes[..bytes.len() - 4]) { Ok(body) } else { Err(damaged()) }
}

impl ClothShape {
    /// The shape as a file's contents, with its present pins, maps and levels of detail. A [`Network`](crate::Network)
    /// has a file of its own, and is left out.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_with(Vec::new())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) or `drapery cook` wrote, in this version or an earlier one. A sheet is
    /// ready at once, and runs bit for bit as it would have. Other bodies, and sheets from a version that cooked
    /// otherwise, are cooked again from what the file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes).map(|own| own.0)
    }

    /// `notes` are about the file that the mesh came from.
    pub(crate) fn to_bytes_with(&self, notes: Vec<u8>) -> Vec<u8> {
        let (finest, mut bytes) = (self.at_level(0), MAGIC.to_vec());
        let (out, anchors) = (&mut bytes, &finest.anchors);
        (VERSION, notes).put(out);
        self.recipe.put(out);
        finest.mesh().put(out);
        let options = &self.recipe.options;
        let is_as_cooked =
            (self.pins(), self.maps(), &anchors.inner) == (&options.pins, &options.maps, &InnerAnchors::default());
        (!is_as_cooked).then(|| ((anchors.pins.clone(), anchors.maps.clone()), anchors.inner.clone())).put(out);
        if finest.geometry.body.is_sheet() {
            TABLES_VERSION.put(out);
            self.all_levels().iter().for_each(|level| level.put(out));
        }
        crc32fast::hash(out).put(out);
        bytes
    }

    pub(crate) fn from_bytes_with(bytes: &[u8]) -> Result<(Self, Vec<u8>)> {
        type Anchored = Option<((Vec<u32>, VertexMaps), InnerAnchors)>;
        let body = &mut body_of(bytes)?;
        let (notes, recipe): (Vec<u8>, Recipe) = Codec::take(body).ok_or_else(damaged)?;
        let (drawn, anchored): (Mesh, Anchored) = Codec::take(body).ok_or_else(damaged)?;
        if matches!(recipe.source, Source::Sheet) && u32::take(body) == Some(TABLES_VERSION) {
            return Ok((Self::from_tables(body, recipe, drawn)?, notes));
        }
        let shape = recipe.cook(&drawn)?;
        match anchored {
            Some(((pins, maps), inner)) if all_under(&inner.pins, shape.particle_count()) => {
                Ok((shape.anchored(pins, maps, inner)?, notes))
            }
            Some(_) => Err(damaged()),
            None => Ok((shape, notes)),
        }
    }

    fn from_tables(body: &mut &[u8], recipe: Recipe, drawn: Mesh) -> Result<Self> {
        recipe.input.as_ref().map_or(Ok(()), |_| drawn.check())?;
        Self::check_sheet(recipe.input.as_ref().unwrap_or(&drawn), &recipe.options)?;
        if recipe.levels.len() >= Self::MAX_LEVELS {
            return Err(damaged());
        }
        let mut levels = vec![Level::take(body, drawn, recipe.input.as_ref(), &recipe.options).ok_or_else(damaged)?];
        for _ in &recipe.levels {
            let options = CookOptions { pattern_scale: None, ..recipe.options.clone() };
            levels.push(Level::take(body, levels[0].geometry.mesh.clone(), None, &options).ok_or_else(damaged)?);
        }
        let Level { geometry, anchors } = levels[0].clone();
        body.is_empty().then(|| Self::new(geometry, anchors, Arc::new(recipe)).with_all(levels)).ok_or_else(damaged)
    }

    /// The mesh of a sheet as it was given, and the options that would cook it so now.
    #[cfg(feature = "formats")]
    pub(crate) fn sheet_recipe(&self) -> Option<(&Mesh, CookOptions)> {
        let options =
            CookOptions { pins: self.pins().to_vec(), maps: self.maps().clone(), ..self.recipe.options.clone() };
        self.geometry.body.is_sheet().then(|| (self.recipe.input.as_ref().unwrap_or(self.mesh()), options))
    }
}
