//! Several proxies of one garment, which all carry the same vertices.

use std::sync::Arc;

use super::anchors::Anchors;
use super::block::Block;
use super::geometry::Geometry;
use super::shape::ClothShape;
use super::stored::Recipe;
use crate::desc::{CookOptions, Proxy};
use crate::error::{Result, check_limit, invalid};

#[derive(Clone, Debug)]
pub(super) struct Level {
    pub geometry: Arc<Geometry>,
    pub anchors: Arc<Anchors>,
}

impl ClothShape {
    /// The most levels of detail that are simulated, the shape's own among them.
    pub const MAX_LEVELS: usize = 4;

    /// The same sheet with coarser [levels of detail](crate::Solver::set_level): a proxy of about each of these numbers
    /// of particles, which must fall. The shape itself stays level 0.
    pub fn with_levels(&self, particles: &[usize]) -> Result<Self> {
        check_limit("levels of detail", particles.len() + 1, Self::MAX_LEVELS, "leave some out")?;
        let finest = self.at_level(0);
        let (geometry, options) = (&finest.geometry, &self.recipe.options);
        let is_refined = geometry.mesh.positions.len() != geometry.input_count;
        if !particles.is_empty() && (!geometry.body.is_sheet() || is_refined || self.network.is_some()) {
            return Err(invalid("levels of detail", "are for a sheet that is neither subdivided nor a neural garment"));
        }
        let mut levels = vec![Level { geometry: geometry.clone(), anchors: finest.anchors.clone() }];
        for &count in particles {
            let before = levels[levels.len() - 1].geometry.samples.len();
            if count >= before {
                let problem = format!("has {count} particles, but must have fewer than the {before} of the one before");
                return Err(invalid(format!("level {}", levels.len()), problem));
            }
            let (pins, maps, proxy) = (self.pins().to_vec(), self.maps().clone(), Proxy::Vertices(count));
            let own = CookOptions { pins, maps, proxy, pattern_scale: None, ..options.clone() };
            let Self { geometry, anchors, .. } = Self::cook(&geometry.mesh, &own)?;
            levels.push(Level { geometry, anchors });
        }
        let recipe = Arc::new(Recipe { levels: particles.to_vec(), ..Recipe::clone(&self.recipe) });
        Ok(Self { recipe, ..self.with_all(levels) })
    }

    /// How many of its levels of detail are simulated. The one after those is plain skinning.
    pub fn level_count(&self) -> usize {
        self.levels.as_ref().map_or(1, |levels| levels.len())
    }

    pub(super) fn all_levels(&self) -> Vec<Level> {
        let only = || vec![Level { geometry: self.geometry.clone(), anchors: self.anchors.clone() }];
        self.levels.as_deref().map_or_else(only, <[Level]>::to_vec)
    }

    /// At the first of these.
    pub(super) fn with_all(&self, levels: Vec<Level>) -> Self {
        let Level { geometry, anchors } = levels[0].clone();
        Self { geometry, anchors, levels: (levels.len() > 1).then(|| levels.into()), level: 0, ..self.clone() }
    }

    /// One of those that are simulated.
    pub(crate) fn at_level(&self, level: usize) -> Self {
        let Some(levels) = &self.levels else { return self.clone() };
        let Level { geometry, anchors } = levels[level].clone();
        Self { geometry, anchors, level, ..self.clone() }
    }

    /// That of the drawn mesh, which its levels share.
    pub(crate) fn finest(&self) -> &Arc<Geometry> {
        self.levels.as_ref().map_or(&self.geometry, |levels| &levels[0].geometry)
    }

    /// One more than the highest joint that moves a particle at any level.
    pub(crate) fn joint_count(&self) -> usize {
        let levels = self.levels.iter().flat_map(|levels| levels.iter());
        levels.map(|level| level.geometry.joint_count).fold(self.geometry.joint_count, usize::max)
    }

    pub(crate) fn pose_table(&self, is_preskinned: bool) -> &Block {
        self.finest().pose_table(is_preskinned)
    }
}
