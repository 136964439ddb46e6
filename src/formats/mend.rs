//! Mends the faults that any format can hold, and that leave no doubt about the mesh.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::mesh_file::{Flaws, MeshFile};
use crate::mesh::Surface;

impl MeshFile {
    /// Call before the mesh is checked.
    pub(super) fn mend_values(&mut self) {
        let (mesh, mut flaws) = (&mut self.mesh, Vec::new());
        let count = mesh.positions.len();
        let mut note = |vertex: usize, flaw: Flaws| {
            flaws.resize(count, Flaws::empty());
            flaws[vertex] |= flaw;
        };
        for (vertex, color) in self.colors.iter_mut().enumerate().filter(|(_, color)| !color.is_finite()) {
            note(vertex, Flaws::from_bits_retain((!color.is_finite_mask()).bitmask() as u8));
            *color = Vec4::select(color.is_finite_mask(), *color, Vec4::ONE);
        }
        for (vertex, uv) in mesh.uvs.iter_mut().enumerate().filter(|(_, uv)| !uv.is_finite()) {
            note(vertex, Flaws::UV);
            *uv = Vec2::ZERO;
        }
        for (kind, what) in [(Flaws::COLOR, "a colour"), (Flaws::UV, "a UV")] {
            let count = flaws.iter().filter(|own| own.intersects(kind)).count();
            self.warnings.extend((count > 0).then(|| format!("{count} vertex(es) have {what} that is not a number")));
        }
        self.flaws = flaws;
        // Exporters write NaN for the directions at degenerate faces.
        if !(mesh.normals.iter().all(|own| own.is_finite()) && mesh.tangents.iter().all(|own| own.is_finite())) {
            (mesh.normals, mesh.tangents) = (Vec::new(), Vec::new());
            self.warnings.push("a normal or tangent is not a number, so all are computed from the faces".into());
        }
    }

    /// Call once the mesh has passed its checks.
    pub(super) fn mend_faces(&mut self) {
        let surface = Surface::weld(&self.mesh);
        if surface.report.flipped_faces > 0 {
            self.mesh = surface.wound_alike(&self.mesh).into_owned();
            self.warnings.push(surface.report.winding_warning());
        }
        // Whatever reads a cache splits a quad from its first corner.
        let mesh = &mut self.mesh;
        mesh.faces.iter_mut().for_each(|face| *face = face.starting_at_reflex(&mesh.positions));
    }
}

/// Some programs write colours as 8 or 16 bit integers. Infinity stands for a value that the file does not give.
pub(super) fn scale_to_one(colors: &mut [Vec4]) {
    let full_scale = |channels: Range<usize>| {
        let values = || colors.iter().flat_map(|color| &color.as_ref()[channels.clone()]).filter(|own| own.is_finite());
        match values().copied().fold(0.0, f32::max) {
            most if most > 255.5 => 65535.0,
            // A little over 1 is rounding, or a bright colour.
            most if most > 4.0 || most > 1.0 && values().all(|value| value.fract() == 0.0) => 255.0,
            _ => 1.0,
        }
    };
    let scale = Vec3::splat(full_scale(0..3)).extend(full_scale(3..4));
    colors.iter_mut().for_each(|color| *color = Vec4::select(color.cmpeq(Vec4::INFINITY), Vec4::ONE, *color / scale));
}
