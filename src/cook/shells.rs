//! The connected pieces of a collider mesh, and which side of each is solid.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use glam::Vec3;

use crate::mesh::{Nearest, Surface, bounds, doubled_area};

/// Every query looks at every shell's box, so the smallest pieces past this many share one shell.
const MAX_SHELLS: usize = 96;

type Triangle = [u32; 3];

pub(crate) struct Shell<'a> {
    pub triangles: Vec<Triangle>,
    /// Six times what it holds, m³; negative if its faces look inwards.
    pub volume: f32,
    /// Whether its areas cancel, as those of a closed shell do.
    is_balanced: bool,
    extent: (Vec3, Vec3),
    positions: &'a [Vec3],
    tree: OnceCell<Nearest<'a>>,
}

impl<'a> Shell<'a> {
    fn new(triangles: Vec<Triangle>, positions: &'a [Vec3]) -> Self {
        let extent = bounds(triangles.iter().flatten().map(|&corner| positions[corner as usize]));
        let (mut net, mut total, mut volume) = (Vec3::ZERO, 0.0, 0.0);
        for &triangle in &triangles {
            let (area, at) = (doubled_area(triangle, positions), positions[triangle[0] as usize]);
            (net, total) = (net + area, total + area.length());
            volume += area.dot(at - extent.0.midpoint(extent.1));
        }
        Self { triangles, volume, is_balanced: net.length() < 1e-3 * total, extent, positions, tree: OnceCell::new() }
    }

    fn tree(&self) -> &Nearest<'a> {
        self.tree.get_or_init(|| Nearest::new(self.positions, self.triangles.clone()))
    }

    pub fn holds(&self, point: Vec3) -> bool {
        // A ray counts no triangle whose side it grazes, and scenes are often centred on a face's diagonal.
        let nudge = Vec3::new(0.7, 1.9, 3.1) * 1e-5 * (self.extent.1 - self.extent.0);
        point.clamp(self.extent.0, self.extent.1) == point && self.tree().encloses(point + nudge)
    }
}

pub(crate) struct Shells<'a>(pub Vec<Shell<'a>>);

impl<'a> Shells<'a> {
    /// `surface` is the mesh of these triangles and positions, welded.
    pub fn new(triangles: Vec<Triangle>, surface: &Surface, positions: &'a [Vec3]) -> Self {
        let mut pieces = BTreeMap::<u32, Vec<Triangle>>::new();
        for triangle in triangles {
            let piece = surface.piece_of[surface.particle_of[triangle[0] as usize] as usize];
            pieces.entry(piece).or_default().push(triangle);
        }
        Self(pieces.into_values().map(|piece| Shell::new(piece, positions)).collect())
    }

    /// Of a body whose vertices are at `positions`. `surface` is the body, welded.
    #[cfg(feature = "scene")]
    pub fn of_body(body: &crate::mesh::Mesh, surface: &Surface, positions: &'a [Vec3]) -> Self {
        Self::new(surface.wound_alike(body).triangles(), surface, positions)
    }

    /// How far a point is inside the shell that it is deepest in; 0 if it is in none.
    #[cfg(feature = "scene")]
    pub fn depth(&self, point: Vec3) -> f32 {
        self.0.iter().filter(|shell| shell.holds(point)).map(|shell| shell.tree().distance(point)).fold(0.0, f32::max)
    }

    /// The shells round a point, innermost first.
    pub fn round(&self, point: Vec3) -> Vec<usize> {
        let mut round: Vec<usize> = (0..self.0.len()).filter(|&shell| self.0[shell].holds(point)).collect();
        round.sort_by(|&a, &b| self.0[a].volume.abs().total_cmp(&self.0[b].volume.abs()));
        round
    }

    /// For each shell that is a cavity, the outer skin of its wall: itself, if the wall has only one skin.
    fn cavities(&self, open_air: &[Vec3]) -> BTreeMap<usize, usize> {
        let nests: Vec<Vec<usize>> = open_air.iter().map(|&point| self.round(point)).collect();
        let has_air = |shell: &usize| nests.iter().any(|nest| nest.first() == Some(shell));
        let mut cavities = BTreeMap::new();
        for nest in &nests {
            // Going outwards, air and wall take turns.
            let mut shells = nest.iter().copied().peekable();
            while let Some(cavity) = shells.next() {
                cavities.insert(cavity, shells.next_if(|shell| !has_air(shell)).unwrap_or(cavity));
            }
        }
        cavities
    }

    /// The triangles of each shell, largest first, with their backs to what is solid; and whether that is everything
    /// round the shell. The innermost shell round a point of `open_air` is a cavity, and every other closed one a
    /// solid.
    pub fn oriented(self, open_air: &[Vec3]) -> Vec<(Vec<Triangle>, bool)> {
        let cavities = self.cavities(open_air);
        let mut joined = BTreeMap::<usize, Vec<Triangle>>::new();
        for (index, Shell { mut triangles, volume, is_balanced, .. }) in self.0.into_iter().enumerate() {
            let wall = cavities.get(&index);
            if wall.map_or(is_balanced && volume < 0.0, |_| volume > 0.0) {
                triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            // The skins of a wall share a tree, so that the nearer one says which side a point is on.
            joined.entry(*wall.unwrap_or(&index)).or_default().append(&mut triangles);
        }
        let mut shells: Vec<_> = joined.into_iter().map(|(index, all)| (all, cavities.contains_key(&index))).collect();
        shells.sort_by_key(|(triangles, is_room)| std::cmp::Reverse((*is_room, triangles.len())));
        if shells.len() > MAX_SHELLS {
            let rest = shells.split_off(MAX_SHELLS - 1).into_iter().flat_map(|shell| shell.0).collect();
            shells.push((rest, false));
        }
        shells
    }
}
