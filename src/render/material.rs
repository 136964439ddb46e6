//! How surfaces look, and the look of each preset fabric.

use std::sync::Arc;

use glam::{Vec3, Vec4, vec3};
use wgpu::util::DeviceExt;

use super::pipelines::texture_descriptor;
use crate::picture::Picture;

/// How a surface looks. Its textures and factors are those of glTF's metallic-roughness model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The base colour, linear RGB.
    pub color: Vec3,
    /// Multiplies the colour.
    pub picture: Option<Arc<Picture>>,
    /// From 0 for a hard surface to 1 for cloth.
    pub sheen: f32,
    /// From 0 for a mirror to 1 for no highlight.
    pub roughness: f32,
    /// From 0 for a white gloss over the colour, to 1 for a gloss of that colour and nothing else.
    pub metallic: f32,
    /// From 0 for round highlights to 1 for streaks across the warp.
    pub anisotropy: f32,
    /// How much light comes through from behind, from 0 to 1.
    pub translucency: f32,
    /// The light that it gives off, linear RGB.
    pub emission: Vec3,
    /// Nothing is drawn where the picture's alpha is below this.
    pub alpha_cutoff: f32,
    /// In tangent space, with green towards the top of the picture.
    pub normal_map: Option<Arc<Picture>>,
    /// Its green multiplies `roughness`, and its blue `metallic`.
    pub roughness_map: Option<Arc<Picture>>,
    /// Its red dims the light of the sky.
    pub occlusion_map: Option<Arc<Picture>>,
    /// Multiplies `emission`.
    pub emission_map: Option<Arc<Picture>>,
    /// The strengths of slubs, of a twill's ridges and of a hide's grain.
    marks: Vec3,
}

/// Sheen, roughness, metallic, anisotropy and translucency; and marks. They were chosen by eye.
const FABRICS: [(&str, [f32; 5], Vec3); 10] = [
    ("cotton", [0.65, 0.85, 0.0, 0.0, 0.3], vec3(0.1, 0.0, 0.0)),
    ("silk", [0.3, 0.38, 0.55, 0.65, 0.5], Vec3::ZERO),
    ("wool", [1.0, 1.0, 0.0, 0.0, 0.05], vec3(0.16, 0.12, 0.35)),
    ("denim", [0.4, 0.9, 0.0, 0.2, 0.0], vec3(0.45, 1.0, 0.0)),
    ("jersey", [0.8, 0.95, 0.0, 0.0, 0.25], vec3(0.16, 0.0, 0.0)),
    ("rib-knit", [0.8, 0.95, 0.0, 0.3, 0.1], vec3(0.5, 0.0, 0.0)),
    ("swimwear", [0.3, 0.48, 0.25, 0.35, 0.1], Vec3::ZERO),
    ("polyester", [0.4, 0.55, 0.15, 0.4, 0.35], Vec3::ZERO),
    ("canvas", [0.4, 0.95, 0.0, 0.0, 0.08], vec3(0.25, 0.2, 0.25)),
    ("leather", [0.0, 0.42, 0.0, 0.0, 0.0], vec3(0.0, 0.0, 1.0)),
];

/// Random values, which the shader makes the marks from.
pub(super) fn noise(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
    const SIDE: u32 = 48;
    let flat = texture_descriptor([SIDE; 2], wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    let size = wgpu::Extent3d { depth_or_array_layers: SIDE, ..flat.size };
    let descriptor = wgpu::TextureDescriptor { size, dimension: wgpu::TextureDimension::D3, ..flat };
    let states =
        std::iter::successors(Some(1u32), |state| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
    let bytes: Vec<u8> = states.map(|state| (state >> 24) as u8).take(4 * SIDE.pow(3) as usize).collect();
    device.create_texture_with_data(queue, &descriptor, Default::default(), &bytes).create_view(&Default::default())
}

impl Material {
    /// A plain colour. The more sheen it has, the more it looks like cotton.
    pub fn new(color: Vec3, sheen: f32) -> Self {
        let cloth = sheen.clamp(0.0, 1.0);
        Self {
            color,
            picture: None,
            sheen,
            roughness: 0.55 + 0.3 * cloth,
            metallic: 0.0,
            anisotropy: 0.0,
            translucency: 0.3 * cloth,
            emission: Vec3::ZERO,
            alpha_cutoff: 0.0,
            normal_map: None,
            roughness_map: None,
            occlusion_map: None,
            emission_map: None,
            marks: Vec3::ZERO,
        }
    }

    /// The look of one of [`Fabric::PRESETS`](crate::Fabric::PRESETS), by its name.
    pub fn fabric(name: &str, color: Vec3) -> Option<Self> {
        let (_, [sheen, roughness, metallic, anisotropy, translucency], marks) =
            FABRICS.into_iter().find(|fabric| fabric.0 == name)?;
        Some(Self { roughness, metallic, anisotropy, translucency, marks, ..Self::new(color, sheen) })
    }

    /// Each texture in the order of its binding, and whether it holds colours.
    pub(super) fn textures(&self) -> [(&Option<Arc<Picture>>, bool); 5] {
        [
            (&self.picture, true),
            (&self.normal_map, false),
            (&self.roughness_map, false),
            (&self.occlusion_map, false),
            (&self.emission_map, true),
        ]
    }

    /// The last four attributes of the shader's `Corner`.
    pub(super) fn attributes(&self) -> [Vec4; 4] {
        [
            self.color.extend(self.sheen.clamp(0.0, 1.0)),
            Vec4::new(self.roughness, self.metallic, self.anisotropy, self.translucency).clamp(Vec4::ZERO, Vec4::ONE),
            self.marks.extend(f32::from(self.normal_map.is_some())),
            self.emission.extend(self.alpha_cutoff),
        ]
    }
}
