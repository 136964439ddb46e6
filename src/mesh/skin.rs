//! Skin weights.

/// The joints that move one vertex: the eight heaviest, with weights that sum to one. With none, the vertex follows
/// the cloth's transform alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    joints: [u16; 8],
    weights: [f32; 8],
}

impl Influences {
    /// From joint numbers and weights. Repeated joints are summed, and weights that are not positive and finite are
    /// left out.
    pub fn new(weighted: impl IntoIterator<Item = (u16, f32)>) -> Self {
        let mut sums: Vec<(u16, f32)> = Vec::new();
        for (joint, weight) in weighted.into_iter().filter(|(_, weight)| *weight > 0.0 && *weight < 1e30) {
            match sums.iter_mut().find(|sum| sum.0 == joint) {
                Some(sum) => sum.1 += weight,
                None => sums.push((joint, weight)),
            }
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        sums.truncate(8);
        let total: f32 = sums.iter().map(|sum| sum.1).sum();
        let mut influences = Self::default();
        for (slot, (joint, weight)) in sums.into_iter().enumerate() {
            (influences.joints[slot], influences.weights[slot]) = (joint, weight / total);
        }
        influences
    }

    /// Joint numbers and weights, heaviest first.
    pub fn iter(&self) -> impl Iterator<Item = (u16, f32)> + use<> {
        self.joints.into_iter().zip(self.weights).take_while(|(_, weight)| *weight > 0.0)
    }

    /// The matrix that skins the vertex.
    #[cfg(feature = "scene")]
    pub(crate) fn matrix(&self, joints: &[glam::Mat4]) -> glam::Mat4 {
        let weighted = self.iter().map(|(joint, weight)| joints[usize::from(joint)] * weight);
        weighted.reduce(|sum, part| sum + part).unwrap_or(glam::Mat4::IDENTITY)
    }

    /// A weighted blend of the entries of `all`.
    pub(crate) fn blend(all: &[Self], parts: impl Iterator<Item = (usize, f32)>) -> Self {
        Self::new(
            parts.flat_map(|(index, share)| all[index].iter().map(move |(joint, weight)| (joint, weight * share))),
        )
    }
}
