//! Skin weights.

/// A blend of vertices that have no more weights than this has no more either. Smoothing spreads every joint thinly
/// over a garment, and each weight costs time in every step.
const USUAL_COUNT: usize = 8;

/// The joints that move one vertex, with weights that sum to one. With none, the vertex follows the cloth's transform
/// alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    joints: [u16; Self::MAX],
    weights: [f32; Self::MAX],
    is_cut: bool,
}

/// All that poses a mesh: the matrices that skin it, and the weights of its morph targets.
#[cfg(feature = "scene")]
#[derive(Clone, Debug, Default)]
pub(crate) struct Posture {
    pub joints: Vec<glam::Mat4>,
    pub weights: Vec<f32>,
}

#[cfg(feature = "scene")]
impl super::Mesh {
    /// It must have skin weights.
    pub(crate) fn skinned_vertex(&self, vertex: usize, posture: &Posture) -> glam::Vec3 {
        self.influences[vertex].matrix(&posture.joints).transform_point3(self.morphed(vertex, &posture.weights))
    }

    pub(crate) fn skinned(&self, posture: &Posture) -> Vec<glam::Vec3> {
        (0..self.influences.len()).map(|vertex| self.skinned_vertex(vertex, posture)).collect()
    }
}

impl Influences {
    /// The most joints for one vertex. A mesh pays on the GPU only for as many as it uses.
    pub const MAX: usize = 32;

    /// From joint numbers and weights. Repeated joints are summed, and weights that are not positive and finite are
    /// left out. So are the lightest past [`MAX`](Self::MAX), of which the mesh's [report](super::Mesh::report) warns.
    pub fn new(weighted: impl IntoIterator<Item = (u16, f32)>) -> Self {
        Self::heaviest(weighted, Self::MAX)
    }

    /// Gives one that has no joints what [`iter`](Self::iter) gave, bit for bit. `None` if it could not have.
    #[inline]
    pub(crate) fn fill(&mut self, weighted: impl Iterator<Item = (u16, f32)>, is_cut: bool) -> Option<()> {
        self.is_cut = is_cut;
        for (slot, own) in weighted.enumerate() {
            (*self.joints.get_mut(slot)?, self.weights[slot]) = (own.1 > 0.0 && own.1 <= 1.0).then_some(own)?;
        }
        Some(())
    }

    /// With no more than a mesh usually has.
    pub(crate) fn usual(weighted: impl IntoIterator<Item = (u16, f32)>) -> Self {
        Self { is_cut: false, ..Self::heaviest(weighted, USUAL_COUNT) }
    }

    fn heaviest(weighted: impl IntoIterator<Item = (u16, f32)>, most: usize) -> Self {
        let mut sums: Vec<(u16, f32)> = Vec::new();
        for (joint, weight) in weighted.into_iter().filter(|(_, weight)| *weight > 0.0 && *weight < 1e30) {
            match sums.iter_mut().find(|sum| sum.0 == joint) {
                Some(sum) => sum.1 += weight,
                None => sums.push((joint, weight)),
            }
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut influences = Self { is_cut: sums.len() > Self::MAX, ..Self::default() };
        sums.truncate(most);
        let total: f32 = sums.iter().map(|sum| sum.1).sum();
        for (slot, (joint, weight)) in sums.into_iter().enumerate() {
            (influences.joints[slot], influences.weights[slot]) = (joint, weight / total);
        }
        influences
    }

    /// Joint numbers and weights, heaviest first.
    pub fn iter(&self) -> impl Iterator<Item = (u16, f32)> + use<> {
        self.joints.into_iter().zip(self.weights).take_while(|(_, weight)| *weight > 0.0)
    }

    pub(crate) fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// To follow a count of vertices.
    pub(crate) fn cut_warning() -> String {
        format!("vertex(es) have over {} skin weights, and lose the lightest; limit the weights on export", Self::MAX)
    }

    /// The matrix that skins the vertex.
    #[cfg(feature = "formats")]
    pub(crate) fn matrix(&self, joints: &[glam::Mat4]) -> glam::Mat4 {
        let weighted = self.iter().map(|(joint, weight)| joints[usize::from(joint)] * weight);
        weighted.reduce(|sum, part| sum + part).unwrap_or(glam::Mat4::IDENTITY)
    }

    /// A weighted blend of the entries of `all`.
    pub(crate) fn blend(all: &[Self], parts: impl Iterator<Item = (usize, f32)>) -> Self {
        let (mut weighted, mut most) = (Vec::new(), USUAL_COUNT);
        for (index, share) in parts {
            weighted.extend(all[index].iter().map(|(joint, weight)| (joint, weight * share)));
            if all[index].weights[USUAL_COUNT] > 0.0 {
                most = Self::MAX;
            }
        }
        Self { is_cut: false, ..Self::heaviest(weighted, most) }
    }
}
