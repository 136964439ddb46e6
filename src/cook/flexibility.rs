//! How far a sheet stretches when it hangs from its pins.
//!
//! All that lies beyond some distance from the pins hangs on the edges that cross that distance. One sweep outwards
//! therefore gives every particle's extension, with the masses, maps and narrow places on its way.

use super::constraints::{Family, Link, Weight, yarn_bias};
use super::geometry::Geometry;

/// Of a whole sheet, at a scale of 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flexibility {
    /// The largest extension, for a weight per area of 1 Pa and a stiffness of 1 N/m; m².
    pub along: f32,
    /// The same, times the share of the pull that is on the bias: of the mesh's quads, and of its yarns.
    pub on_bias: [f32; 2],
    /// The largest extension over g h², if every link's compliance were its mobility. It is N² for N even rows.
    pub at_floor: f32,
}

impl Flexibility {
    /// Of an even sheet that hangs by `drop` in no known direction.
    pub fn even(drop: f32, spacing: f32) -> Self {
        Self { along: drop * drop / 2.0, on_bias: [drop * drop / 4.0; 2], at_floor: (drop / spacing).powi(2) }
    }

    /// Also gives each particle's own extension and two shares of bias. `distances` are to the nearest pin, and 0
    /// where there is none.
    pub fn measure(geometry: &Geometry, weights: &[Weight], distances: &[f32]) -> (Self, Vec<[f32; 3]>) {
        let sweep = Sweep::new(geometry, weights, distances);
        let extensions = sweep.extensions(|link| link.factor() * Weight::mean_stiffness(weights, &link.ends));
        let mobility = |link: &Link| link.ends.iter().map(|&end| weights[end as usize].inverse_mass).sum::<f32>();
        let at_floor = sweep.extensions(|link| mobility(link).recip());

        // The cosine from the way to the pin to the nearest edge.
        let mut cosines = vec![0.5f32.sqrt(); distances.len()];
        for link in sweep.crossing() {
            let cosine = (sweep.rise(link) / link.rest_length).min(1.0);
            link.ends.iter().for_each(|&end| cosines[end as usize] = cosine.max(cosines[end as usize]));
        }
        let bias = |cosine: f32| 4.0 * cosine * cosine * (1.0 - cosine * cosine);
        let shares = cosines.into_iter().map(bias).zip(yarn_bias(geometry, distances));
        let own: Vec<_> = extensions.into_iter().zip(shares).map(|(own, (quads, yarns))| [own, quads, yarns]).collect();
        let largest = |part: fn(&[f32; 3]) -> f32| own.iter().map(part).fold(0.0, f32::max);
        let whole = Self {
            along: largest(|own| own[0]),
            on_bias: [largest(|own| own[0] * own[1]), largest(|own| own[0] * own[2])],
            at_floor: at_floor.into_iter().fold(0.0, f32::max),
        };
        (whole, own)
    }
}

struct Sweep<'a> {
    geometry: &'a Geometry,
    weights: &'a [Weight],
    distances: &'a [f32],
    /// The particles piece by piece, each from its pins outwards.
    order: Vec<usize>,
}

impl<'a> Sweep<'a> {
    fn new(geometry: &'a Geometry, weights: &'a [Weight], distances: &'a [f32]) -> Self {
        let mut order: Vec<usize> = (0..distances.len()).collect();
        // The bits of positive floats sort as the floats do.
        order.sort_unstable_by_key(|&at| (geometry.surface.piece_of[at], distances[at].to_bits(), at));
        Self { geometry, weights, distances, order }
    }

    fn rise(&self, link: &Link) -> f32 {
        (self.distances[link.ends[0] as usize] - self.distances[link.ends[1] as usize]).abs()
    }

    fn crossing(&self) -> impl Iterator<Item = &Link> {
        self.geometry.links().iter().filter(|link| link.family == Family::Stretch && self.rise(link) > 0.0)
    }

    /// Of each particle, under its share of a unit weight per area.
    fn extensions(&self, stiffness: impl Fn(&Link) -> f32) -> Vec<f32> {
        // Most sides of triangles lie askew to a pull, and so bear less of it than the sides of quads do.
        let askew = 1.5 - 0.5 * self.geometry.quad_share;
        let mut gained = vec![0f64; self.distances.len()];
        for link in self.crossing() {
            let mut ends = link.ends.map(|end| end as usize);
            ends.sort_by(|a, b| self.distances[*a].total_cmp(&self.distances[*b]));
            let width = f64::from(stiffness(link) * self.rise(link) / askew);
            gained[ends[0]] += width;
            gained[ends[1]] -= width;
        }
        let mass = |at: usize| self.weights[at].inverse_mass.recip();
        let (piece_of, mut extensions) = (&self.geometry.surface.piece_of, vec![0f32; gained.len()]);
        for piece in self.order.chunk_by(|a, b| piece_of[*a] == piece_of[*b]) {
            let (mut beyond, mut width) = (piece.iter().map(|&at| f64::from(mass(at))).sum::<f64>(), 0.0);
            for (&at, &next) in piece.iter().zip(&piece[1..]) {
                (beyond, width) = (beyond - f64::from(mass(at)), width + gained[at]);
                let step = f64::from(self.distances[next] - self.distances[at]);
                extensions[next] = extensions[at] + (beyond.max(0.0) * step / width.max(1e-15)) as f32;
            }
        }
        extensions
    }
}
