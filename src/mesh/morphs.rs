//! Morph targets, which other tools call blend shapes or shape keys.

use glam::{Mat3, Vec3};

/// How far each morph target moves one vertex at a weight of 1, before the vertex is skinned.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morphs(Vec<(u16, Vec3)>);

impl Morphs {
    /// From the numbers of targets and their offsets, m. Repeated targets are summed.
    pub fn new(offsets: impl IntoIterator<Item = (u16, Vec3)>) -> Self {
        let mut all: Vec<_> = offsets.into_iter().collect();
        all.sort_by_key(|own| own.0);
        let sums = all.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|own| own.1).sum()));
        Self(sums.filter(|own| own.1 != Vec3::ZERO).collect())
    }

    /// The targets that move the vertex, in rising order, with their offsets.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u16, Vec3)> + '_ {
        self.0.iter().copied()
    }

    /// One more than the highest target that moves any of these.
    pub(crate) fn count(all: &[Self]) -> usize {
        all.iter().filter_map(|own| Some(usize::from(own.0.last()?.0) + 1)).max().unwrap_or(0)
    }

    pub(crate) fn of_target(&self, target: u16) -> Vec3 {
        self.0.binary_search_by_key(&target, |own| own.0).map_or(Vec3::ZERO, |place| self.0[place].1)
    }

    /// A target that has no weight moves nothing.
    #[cfg(feature = "scene")]
    pub(crate) fn offset(&self, weights: &[f32]) -> Vec3 {
        self.iter().map_while(|(target, offset)| Some(offset * weights.get(usize::from(target))?)).sum()
    }

    pub(crate) fn transform(&mut self, linear: Mat3) {
        self.0.iter_mut().for_each(|own| own.1 = linear * own.1);
    }

    /// A weighted sum of the entries of `all`, which may be empty.
    pub(crate) fn blend(all: &[Self], parts: impl Iterator<Item = (usize, f32)>) -> Self {
        let parts = parts.filter_map(|(index, share)| Some((all.get(index)?, share)));
        Self::new(parts.flat_map(|(own, share)| own.iter().map(move |(target, offset)| (target, offset * share))))
    }
}

#[cfg(feature = "scene")]
impl super::Mesh {
    pub(crate) fn morphed(&self, vertex: usize, weights: &[f32]) -> Vec3 {
        self.morphs.get(vertex).map_or(self.positions[vertex], |own| self.positions[vertex] + own.offset(weights))
    }

    pub(crate) fn add_morphs(&mut self, more: Vec<Morphs>) {
        self.morphs.resize(self.morphs.len().max(more.len()), Morphs::default());
        self.morphs.iter_mut().zip(more).for_each(|(own, more)| *own = Morphs::new(own.iter().chain(more.iter())));
    }

    /// Leaves out the targets that get no new number.
    pub(crate) fn renumber_morphs(&mut self, number: impl Fn(u16) -> Option<u16>) {
        for own in &mut self.morphs {
            *own = Morphs::new(own.iter().filter_map(|(target, offset)| Some((number(target)?, offset))));
        }
        if Morphs::count(&self.morphs) == 0 {
            self.morphs = Vec::new();
        }
    }

    /// Each of `normals` turns as the faces round its vertex do.
    fn morph_normals(&self, normals: &mut [Vec3], weights: &[f32]) {
        let morphed: Vec<Vec3> = (0..self.positions.len()).map(|vertex| self.morphed(vertex, weights)).collect();
        let mut sums = vec![[Vec3::ZERO; 2]; morphed.len()];
        for triangle in self.faces.iter().flat_map(super::Face::triangles) {
            let [before, after] = [&self.positions, &morphed].map(|own| super::doubled_area(triangle, own));
            for corner in triangle {
                sums[corner as usize][0] += before;
                sums[corner as usize][1] += after;
            }
        }
        for (normal, [before, after]) in normals.iter_mut().zip(sums) {
            if let Some((before, after)) = before.try_normalize().zip(after.try_normalize()) {
                *normal = glam::Quat::from_rotation_arc(before, after) * *normal;
            }
        }
    }

    /// Morphed, skinned and placed by `frame`. `normals` are those at rest, or none.
    pub(crate) fn posed(&self, normals: &[Vec3], posture: &super::Posture, frame: glam::Mat4) -> Vec<super::Vertex> {
        let mut normals = std::borrow::Cow::Borrowed(normals);
        if !normals.is_empty() && !self.morphs.is_empty() && posture.weights.iter().any(|&weight| weight != 0.0) {
            self.morph_normals(normals.to_mut(), &posture.weights);
        }
        let vertex = |index: usize| {
            let skin = self.influences.get(index).map_or(glam::Mat4::IDENTITY, |own| own.matrix(&posture.joints));
            let normal = normals.get(index).copied().unwrap_or(Vec3::Y);
            super::Vertex::placed(frame * skin, self.morphed(index, &posture.weights), normal)
        };
        (0..self.positions.len()).map(vertex).collect()
    }
}
