//! How short a substep must be for constraints to have the stiffness that they were given.

/// No compliance is less than this times its row's mobility. A carried force lags behind the strain by half the mobility
/// over the compliance, in substeps, and implicit Euler makes up for a lag of one at most.
pub(crate) const COMPLIANCE_FLOOR: f32 = 0.6;
/// A factor on that for as-rigid-as-possible stretch, whose rows all take the step that suits the most mobile.
pub(crate) const STRETCH_FLOOR: f32 = 1.3;
/// In one substep, no link, yarn or fibre moves its ends by more than this share of its length.
pub(crate) const MOST_PULL: f32 = 0.3;
/// The share of a family's constraints that get their full stiffness. A few slivers must not set the frequency.
const SERVED: f32 = 0.98;

/// What a particle brings to its constraints.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Weight {
    /// Times the density.
    pub inverse_mass: f32,
    /// The factor from its map.
    pub stiffness: f32,
}

impl Weight {
    pub fn mean_stiffness(weights: &[Self], particles: &[u32]) -> f32 {
        particles.iter().map(|&at| weights[at as usize].stiffness).sum::<f32>() / particles.len() as f32
    }
}

/// For each family of rows of a kind: a row's mobility times its stiffness, for a material whose stiffness and density
/// are 1, at a scale of 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mobilities(pub [f32; 4]);

impl Mobilities {
    /// From the rows of each family.
    pub fn of_rows(rows: impl IntoIterator<Item = (usize, f32)>) -> Self {
        let mut families: [Vec<f32>; 4] = Default::default();
        rows.into_iter().filter(|row| row.1 > 0.0 && row.1.is_finite()).for_each(|row| families[row.0].push(row.1));
        Self(families.map(|mut rows| match (rows.len() as f32 * SERVED) as usize {
            rank if rank < rows.len() => *rows.select_nth_unstable_by(rank, f32::total_cmp).1,
            _ => 0.0,
        }))
    }

    /// The substeps a second at which the floor under a family's compliance is idle.
    pub fn frequency(&self, family: usize, stiffness_over_density: f32) -> f32 {
        let mobility = self.0[family];
        if mobility > 0.0 { (COMPLIANCE_FLOOR * mobility * stiffness_over_density).sqrt() } else { 0.0 }
    }
}

/// The substeps a second from which each way of deforming has its full stiffness, with one iteration.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    pub stretch: f32,
    pub shear: f32,
    pub bending: f32,
    pub volume: f32,
    /// For a solid to take the shape that its fibres pull it into.
    pub contraction: f32,
}
