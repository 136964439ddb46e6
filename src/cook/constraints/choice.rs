//! The model that a sheet gets when it names none. `docs/fabrics.md` gives the rule.

use crate::cook::body::Body;
use crate::cook::geometry::Geometry;
use crate::desc::{ClothParams, Fabric, Model, Stretch};

/// A fabric whose bending length is under this share of the particles' spacing folds at every edge.
const UNSEEN_BENDING: f32 = 0.25;

/// Whether links have all of its figures: they know one stretch, no viscosity or limit, and no small bend.
fn suits_links(fabric: &Fabric, spacing: f32) -> bool {
    fabric.warp == fabric.weft
        && fabric.viscosity + fabric.bending_viscosity == 0.0
        && fabric.strain_limit.is_infinite()
        && fabric.bending_length() < UNSEEN_BENDING * spacing
}

/// Never `Auto`. What is no sheet counts as links.
pub(crate) fn choose_model(geometry: &Geometry, params: &ClothParams) -> Model {
    let Body::Sheet(weaving) = &geometry.body else { return Model::Links };
    let is_even = geometry.regions.is_none() && weaving.bending_stiffness.is_empty();
    let is_plain = is_even && params.rest_scale == 1.0 && weaving.pattern_scale.is_none();
    match params.model {
        Model::Auto if params.needs_links() => Model::Links,
        Model::Auto if !weaving.elements.is_empty() => Model::Stretch(Stretch::ScaleInvariant),
        Model::Auto if is_plain && suits_links(&params.fabric, geometry.spacing) && geometry.is_lattice() => {
            Model::Links
        }
        Model::Auto => Model::Woven,
        named => named,
    }
}
