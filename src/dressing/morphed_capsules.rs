//! Makes fitted capsules follow the morph targets of the body that they stand for.

use std::collections::BTreeSet;

use glam::Vec3;

use super::capsules::{Capsule, SAMPLES_PER_FIT, cost, improve, sample_skin, shape_of};
use crate::desc::{Collider, Shape, Space};
use crate::mesh::{Mesh, Morphs, Sample};

/// For each capsule, what each morph target adds to it at a weight of 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct CapsuleMorphs(Vec<Vec<(u16, Capsule)>>);

fn numbers_of(collider: &Collider) -> Capsule {
    let Shape::Capsule { a, b, radii } = collider.shape else { return Capsule::default() };
    bytemuck::cast([a.extend(radii[0]), b.extend(radii[1])])
}

/// The difference between a capsule's fits to its skin with and without each target.
fn changes(body: &Mesh, capsule: Capsule, skin: &[Sample]) -> Vec<(u16, Capsule)> {
    let skin = skin.iter().step_by(skin.len().div_ceil(SAMPLES_PER_FIT).max(1));
    let (points, morphs): (Vec<Vec3>, Vec<Morphs>) =
        skin.map(|own| (own.point(&body.positions), Morphs::blend(&body.morphs, own.parts()))).unzip();
    let radius = capsule[3].midpoint(capsule[7]);
    let before = improve(capsule, radius, &points).0;
    let change = |target: u16| {
        let moved: Vec<Vec3> = points.iter().zip(&morphs).map(|(at, own)| at + own.of_target(target)).collect();
        let after = improve(before, radius, &moved).0;
        (target, std::array::from_fn(|k| after[k] - before[k]))
    };
    BTreeSet::from_iter(morphs.iter().flat_map(|own| own.iter().map(|own| own.0))).into_iter().map(change).collect()
}

impl CapsuleMorphs {
    /// `capsules` were fitted to `body`.
    pub fn new(body: &Mesh, capsules: &[Collider]) -> Self {
        if body.morphs.is_empty() || capsules.is_empty() {
            return Self::default();
        }
        let mut skins = vec![Vec::new(); capsules.len()];
        for (joint, sample) in sample_skin(body) {
            let misfit = |own: usize| cost(&numbers_of(&capsules[own]), &[sample.point(&body.positions)]);
            let on_joint = (0..capsules.len()).filter(|&own| capsules[own].space == Space::Joint(joint));
            on_joint
                .min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)))
                .into_iter()
                .for_each(|own| skins[own].push(sample));
        }
        Self(capsules.iter().zip(skins).map(|(capsule, skin)| changes(body, numbers_of(capsule), &skin)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    pub fn apply(&self, capsules: &mut [Collider], weights: &[f32]) {
        for (collider, changes) in capsules.iter_mut().zip(&self.0).filter(|own| !own.1.is_empty()) {
            let mut numbers = numbers_of(collider);
            for (target, change) in changes {
                let weight = weights.get(usize::from(*target)).unwrap_or(&0.0);
                numbers.iter_mut().zip(change).for_each(|(own, change)| *own += change * weight);
            }
            [numbers[3], numbers[7]] = [numbers[3].max(1e-4), numbers[7].max(1e-4)];
            collider.shape = shape_of(numbers);
        }
    }
}
