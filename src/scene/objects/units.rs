//! Notices meshes that are in other units or axes than the scene's, which an OBJ cannot say.

use std::sync::Arc;

use glam::Vec3;

use super::assets::Assets;
use super::character::Character;
use crate::formats::{MeshFile, axis_warning};
use crate::mesh::{Mesh, Nearest, bounds};
use crate::scene::Scene;
use crate::scene::file::{Data, Node, Parsed, placement};

/// Metres. No garment is this large, so its mesh is in other units.
pub(crate) const LARGEST_GARMENT: f32 = 8.0;
/// Metres in a unit.
const UNITS: [(f32, &str); 3] = [(0.1, "decimetres"), (0.0254, "inches"), (0.01, "centimetres")];
/// From a garment's units to its wearer's.
const SCALES: [f32; 9] = [0.001, 0.01, 0.0254, 0.1, 1.0, 10.0, 39.37, 100.0, 1000.0];
/// Of a garment, as a share of its wearer's.
const USUAL_LENGTH: f32 = 0.6;
/// About this many vertices stand for a garment.
const SAMPLES: usize = 200;

fn size_of(points: &[Vec3]) -> Vec3 {
    let (low, high) = bounds(points.iter().copied());
    high - low
}

/// To at least two figures.
fn metres(length: f32) -> String {
    format!("{length:.*} m", (1.0 - length.log10().floor()).clamp(0.0, 6.0) as usize)
}

fn checks_size(table: &Node) -> Parsed<bool> {
    Ok(table.read("check_size", Node::flag)?.unwrap_or(true))
}

/// A body to hold garments against. Lengths are judged as shares of its longest side.
struct Wearer<'a> {
    mesh: &'a Mesh,
    length: f32,
    tree: std::cell::OnceCell<Nearest<'a>>,
}

impl<'a> Wearer<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        Self { mesh, length: size_of(&mesh.positions).max_element(), tree: Default::default() }
    }

    fn tree(&self) -> &Nearest<'a> {
        self.tree.get_or_init(|| Nearest::new(&self.mesh.positions, self.mesh.triangles()))
    }

    fn gaps(&self, garment: &[Vec3]) -> Vec<f32> {
        garment.iter().map(|&at| self.tree().distance(at) / self.length).collect()
    }

    /// A train may be long, but it is not wide too, and it starts at the body.
    fn is_dwarfed_by(&self, garment: &[Vec3]) -> bool {
        let size = size_of(garment) / self.length;
        let middle = size.element_sum() - size.max_element() - size.min_element();
        size.max_element() > 2.0 && (middle > 3.0 || self.gaps(garment).iter().all(|&gap| gap > 0.1))
    }

    /// A ribbon may be small, but it is on the skin. What has shrunk is at the origin, or buried.
    fn dwarfs(&self, garment: &[Vec3]) -> bool {
        let ((low, high), small) = (bounds(garment.iter().copied()), self.length / 8.0);
        let is_buried = || garment.iter().all(|&at| self.tree().encloses(at));
        (high - low).max_element() < small && (low.midpoint(high).length() < small || is_buried())
    }

    /// If the garment is far too large or small, the scale that suits it best. It is now scaled by `scale` about
    /// `origin`.
    fn fitting_scale(&self, garment: &[Vec3], origin: Vec3, scale: f32) -> Option<f32> {
        if self.mesh.faces.is_empty() || !(self.is_dwarfed_by(garment) || self.dwarfs(garment)) {
            return None;
        }
        // Best is a garment of the usual length that lies on the skin.
        let fault = |candidate: f32| {
            let scaled = garment.iter().map(|&at| origin + (at - origin) * (candidate / scale));
            let some: Vec<Vec3> = scaled.step_by(1 + garment.len() / SAMPLES).collect();
            let mean_gap = self.gaps(&some).iter().sum::<f32>() / some.len() as f32;
            (size_of(&some).max_element() / (USUAL_LENGTH * self.length)).ln().abs() + 3.0 * mean_gap.min(0.4)
        };
        SCALES
            .map(|candidate| (fault(candidate), candidate))
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|best| best.1)
    }
}

impl Assets {
    /// Warns of a mesh in other units or axes, unless the table sees to those.
    pub fn warn_of_placement(&mut self, table: &Node, name: &str, file: &MeshFile) -> Parsed<()> {
        let (size, is_scaled) = (size_of(&file.mesh.positions), table.read("scale", Node::scale)?);
        if checks_size(table)? && size.length() > LARGEST_GARMENT && is_scaled.is_none_or(|scale| scale == Vec3::ONE) {
            let length = size.max_element();
            let offers =
                UNITS.map(|(scale, unit)| format!("`scale = {scale}` for {unit} ({})", metres(length * scale)));
            self.warnings.push(format!(
                "{name} is {} long; if its mesh is not in metres, set {} (or use `--scale`)",
                metres(length),
                offers.join(", or ")
            ));
        }
        self.warn_of_axes(table, name, &file.mesh, Vec3::ZERO);
        Ok(())
    }

    fn warn_of_axes(&mut self, table: &Node, name: &str, mesh: &Mesh, origin: Vec3) {
        if table.get("rotate").is_none() {
            self.warnings.extend(axis_warning(mesh, origin).map(|warning| format!("{name} {warning}")));
        }
    }

    /// Whether a `mesh` key names nothing but this file, or parts of it.
    pub fn is_from(&mut self, mesh: &Node, file: &Arc<MeshFile>) -> bool {
        match &mesh.data {
            Data::List(all) => all.iter().all(|mesh| self.is_from(mesh, file)),
            _ => self.file(mesh.get("file").unwrap_or(mesh)).is_ok_and(|named| Arc::ptr_eq(&named, file)),
        }
    }

    /// Refuses a garment that is far larger or smaller than its wearer, and warns of one on its side.
    pub fn check_fit(&mut self, table: &Node, name: &str, garment: &Mesh, character: &Character) -> Parsed<()> {
        let is_checked = checks_size(table)?;
        let Some(mesh) = table.get("mesh").filter(|mesh| !self.is_from(mesh, &character.file)) else { return Ok(()) };
        let origin = placement(table)?.translation;
        self.warn_of_axes(table, name, garment, origin);
        let scale = table.read("scale", Node::scale)?.map_or(1.0, |scale| scale.abs().max_element());
        let (wearer, length) = (Wearer::new(&character.file.mesh), size_of(&garment.positions).max_element());
        // A small solid within a body is its flesh.
        let is_flesh = table.is_solid() && length < wearer.length;
        let fitting = (is_checked && !is_flesh).then(|| wearer.fitting_scale(&garment.positions, origin, scale));
        let Some(fitting) = fitting.flatten().filter(|&fitting| fitting != scale) else { return Ok(()) };
        let [is, body, would_be] = [length, wearer.length, length * fitting / scale]
            .map(|length| metres(length * character.track.at(0.0).scale.abs()));
        Err(table.get("scale").unwrap_or(mesh).error(format!(
            "{name} is {is} long, but {} is {body}; set `scale = {fitting}`, which makes it {would_be}, or \
             `check_size = false` if it is meant to be so",
            character.name
        )))
    }
}

impl Scene {
    /// If a cloth seems to be in other units than the body that it is to be draped on, what to multiply its `scale` by.
    /// Both are places in [`objects`](Self::objects). Things under 4 m are taken to be in metres, whatever their
    /// proportions.
    pub fn fitting_scale(&self, cloth: usize, body: usize) -> Option<f32> {
        let placed = |object: usize| {
            let mut mesh = self.objects().nth(object)?.1.mesh.clone();
            mesh.transform(self.transform(object, 0.0).matrix());
            Some(mesh)
        };
        let (garment, body) = (placed(cloth)?.positions, placed(body)?);
        let (wearer, origin) = (Wearer::new(&body), self.transform(cloth, 0.0).translation);
        let is_outsize = size_of(&garment).max_element().max(wearer.length) > LARGEST_GARMENT / 2.0;
        is_outsize.then(|| wearer.fitting_scale(&garment, origin, 1.0)).flatten().filter(|&scale| scale != 1.0)
    }
}
