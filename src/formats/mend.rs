//! Mends the faults that any format can hold, and that leave no doubt about the mesh.

use glam::{Vec2, Vec4};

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
