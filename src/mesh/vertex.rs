//! What the solver writes and a renderer draws.

use glam::Vec3;

/// One vertex of the output, in world space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[non_exhaustive]
pub struct Vertex {
    /// Metres.
    pub position: Vec3,
    /// A unit vector, smooth across seams.
    pub normal: Vec3,
    /// A unit vector towards rising u, and the handedness (1 or −1) as glTF has it.
    pub tangent: [f32; 4],
}

impl Vertex {
    /// Position, normal and tangent at shader locations 0, 1 and 2.
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4],
    };

    /// A vertex moved on the host, with any tangent.
    #[cfg(feature = "scene")]
    pub(crate) fn placed(matrix: glam::Mat4, position: Vec3, normal: Vec3) -> Self {
        let normal = matrix.transform_vector3(normal).normalize_or(Vec3::Y);
        Self {
            position: matrix.transform_point3(position),
            normal,
            tangent: normal.any_orthonormal_vector().extend(1.0).into(),
        }
    }
}
