//! Fits garments that were made for another body to a wearer, on the host. `docs/dressing.md` has the method.

mod anatomy;
mod body;
mod field;
mod garment;
mod grade;
mod guess;
mod hold;
mod inflate;
mod relax;
mod section;
mod skeleton;
mod stance;
mod standard;
mod tube;

pub use anatomy::Worn;
pub(crate) use garment::Garment;
pub use garment::{Decisions, PieceKind};
pub use guess::Hints;
pub(crate) use hold::MOST_FREEDOM;
pub(crate) use inflate::inflate;

use glam::Vec3;

use self::body::{Body, Landmarks, Part};
use self::field::{Field, exposed};
use self::grade::Grading;
use self::guess::Piece;
use self::relax::Relaxation;
use self::section::mean;
use self::skeleton::{Skeleton, unit_of};
use self::stance::suiting_turns;
use crate::animation::{Pose, Rig, euler_rotation};
use crate::mesh::{Mesh, Nearest, Posture, Surface, Winding, doubled_area};
use crate::transform::Transform;

/// The sign of x on the left, and on the right.
const SIDES: [f32; 2] = [1.0, -1.0];
/// Metres from the skin or the layer below: the thickness that it is given, and some room.
const GAP: f32 = 0.007;
/// Metres. A piece that is this near to one under it lies over that.
const OVERLAP: f32 = 0.04;
/// A garment of a size that was given is let out to no more than this.
const MOST_LET_OUT: f32 = 2.0;

/// A garment on its wearer.
pub(crate) struct Fitted {
    /// In the space of the wearer's mesh, with its faces outwards.
    pub mesh: Mesh,
    /// For each vertex, its max distance in metres. That is 0 at the pins.
    pub freedom: Vec<f32>,
    pub has_trims: bool,
    /// For each vertex, whether it lies over another piece of the same garment.
    pub is_over: Vec<bool>,
}

/// A wearer that is being dressed, from the inside out.
pub(crate) struct Fitting {
    body: Body,
    landmarks: Option<Landmarks>,
    to_standard: Transform,
    /// Metres in a unit of the wearer's mesh.
    pub unit: f32,
    /// The joints that are turned from the bind pose, in degrees about X, Y and Z.
    pub turns: Vec<(u16, Vec3)>,
    /// Degrees from hanging down, for a biped.
    pub arms: Option<f32>,
}

fn posture_of(rig: &Rig, turns: &[(u16, Vec3)]) -> Posture {
    let rotations: Vec<_> = turns.iter().map(|&(joint, degrees)| (joint, euler_rotation(degrees))).collect();
    Pose::bound(rig, &rotations).posture(rig)
}

impl Fitting {
    /// Poses a body for the garments, or with its arms as many degrees out as `arms` says.
    pub fn new(rig: &Rig, mesh: &Mesh, garments: &[Garment], arms: Option<f32>) -> Result<Self, String> {
        let skeleton = Skeleton::find(rig, mesh);
        if let Some(why) =
            skeleton.as_ref().err().filter(|_| !garments.iter().all(Garment::is_placed) || arms.is_some())
        {
            return Err(format!(
                "cannot be fitted as a person, since {why}; put each garment on it yourself, and give `--worn as-placed`"
            ));
        }
        let skeleton = skeleton.ok();
        let at_rest = |own: &Skeleton| Body::new(mesh, &Pose::bound(rig, &[]).posture(rig), own.to_standard, Some(own));
        let turns = skeleton.as_ref().map_or(Vec::new(), |own| suiting_turns(own, &at_rest(own), garments, arms));
        let posture = posture_of(rig, &turns);
        Ok(Self { turns, ..Self::posed(mesh, skeleton, &posture) })
    }

    /// Leaves the body in a pose of its own.
    pub fn in_posture(rig: &Rig, mesh: &Mesh, posture: &Posture) -> Self {
        Self::posed(mesh, Skeleton::find(rig, mesh).ok(), posture)
    }

    #[cfg(feature = "window")]
    pub fn posture(&self, rig: &Rig) -> Posture {
        posture_of(rig, &self.turns)
    }

    /// Counts a garment that is already on the body as a layer.
    #[cfg(feature = "window")]
    pub fn wear(&mut self, garment: &Mesh) {
        let mut surface = Surface::weld(garment);
        surface.positions.iter_mut().for_each(|at| *at = self.to_standard.apply(*at));
        if surface.faces_towards(Vec3::Y * mean(&surface.positions).y) {
            surface.faces.iter_mut().for_each(|face| face.flip());
        }
        self.body.put_on(&surface.positions, &surface.triangles(), self.body.parts_near(&surface.positions));
    }

    fn posed(mesh: &Mesh, skeleton: Option<Skeleton>, posture: &Posture) -> Self {
        let unit = unit_of(mesh);
        let to_standard =
            skeleton.as_ref().map_or(Transform { scale: unit, ..Transform::IDENTITY }, |own| own.to_standard);
        let body = Body::new(mesh, posture, to_standard, skeleton.as_ref());
        let pose = |joint: usize, at: Vec3| to_standard.apply(posture.joints[joint].transform_point3(at));
        let landmarks = skeleton.map(|own| body.landmarks(&own, pose));
        let arms =
            landmarks.as_ref().map(|own| own.arms[0][1] - own.arms[0][0]).map(|way| way.x.atan2(-way.y).to_degrees());
        Self { body, landmarks, to_standard, unit, turns: Vec::new(), arms }
    }

    /// The length of a metre on the standard person.
    fn metre(&self) -> f32 {
        self.to_standard.scale / self.unit
    }

    /// A piece at the wearer's size and place, though perhaps still in it.
    fn graded(&self, garment: &Garment, piece: &Piece) -> Result<Vec<Vec3>, String> {
        let (metre, Hints { scale, raise, .. }) = (self.metre(), garment.hints);
        let Some(landmarks) = self.landmarks.as_ref().filter(|_| !garment.is_placed()) else {
            let unit = scale.map_or(1.0, |_| self.unit);
            let place = |&at: &Vec3| self.to_standard.apply(at / unit) + Vec3::Y * raise * metre;
            return Ok(piece.surface.positions.iter().map(place).collect());
        };
        let size = scale.map(|_| metre);
        let grading = Grading::new(&garment.guess, landmarks, size, raise * metre, GAP * metre);
        let graded = grading.apply(piece, &self.body);
        let length = |points: &[Vec3]| {
            let ends = piece.surface.edges.iter().map(|edge| edge.ends.map(|end| points[end as usize]));
            ends.map(|[from, to]| from.distance(to)).sum::<f32>()
        };
        if size.is_some_and(|size| length(&graded) > MOST_LET_OUT * size * length(&piece.surface.positions)) {
            return Err("is far too small for the wearer at that `--scale`; give a larger one, or none".into());
        }
        match grading.slips_over(piece, &graded, &self.body).map(|girths| girths.map(|own| own / metre)) {
            Some([opening, holding]) => Err(format!(
                "would fall off: the opening that it hangs by is {opening:.2} m round, and the body under that only \
                 {holding:.2} m; give a smaller `--scale`, or another `--worn` or `--raise`"
            )),
            None => Ok(graded),
        }
    }

    /// How much higher the wearer would wear a garment than it is, in the units of their meshes.
    pub fn rise(&self, garment: &Garment) -> Option<f32> {
        let piece = garment.guess.pieces.first()?;
        let own = Vec::from_iter(piece.particles.iter().map(|&particle| garment.surface.position(particle)));
        Some(self.to_standard.inverse().apply(mean(&self.graded(garment, piece).ok()?)).y - mean(&own).y)
    }

    /// Gives the piece as it is worn, whether its faces had to turn, and each particle's max distance.
    fn put_on_piece(
        &mut self,
        garment: &Garment,
        piece: &Piece,
        covers: &[(Surface, Vec<Part>)],
    ) -> Result<(Surface, bool, Vec<f32>), String> {
        let (mut surface, gap) =
            (Surface::unwelded(self.graded(garment, piece)?, &piece.surface.faces), GAP * self.metre());
        let is_turned = surface.faces_towards(Vec3::Y * mean(&surface.positions).y);
        if is_turned {
            surface.faces.iter_mut().for_each(|face| face.flip());
            surface = Surface::unwelded(surface.positions, &surface.faces);
        }
        let (body, landmarks) = (&self.body, self.landmarks.as_ref().filter(|_| !garment.is_placed()));
        let whole = Nearest::new(&body.positions, body.triangles.clone());
        let winding = Winding::new(&whole);
        let outside = Nearest::new(&body.positions, exposed(body, &winding));
        let (mut field, holders) =
            (Field::new(body, &outside, &winding), landmarks.map(|own| hold::holders(piece, &surface, own)));
        let (parts, mut drawn) = (piece.parts(), holders.clone().unwrap_or_default());
        for (cover, covered) in covers {
            drawn.extend(hold::tucked([(&surface, &parts), (cover, covered)], &mut field, gap));
        }
        let mut relaxation = Relaxation::new(&surface, surface.positions.clone(), drawn, gap);
        relaxation.grow_body(&mut field);
        if body.triangles.len() > body.skin_count {
            relaxation.clear_layers(&mut field, &body.positions, &body.triangles[body.skin_count..]);
        }
        surface.positions = relaxation.positions;
        let pins = hold::pins(&surface, holders.as_deref(), &mut field, gap);
        if pins.is_empty() {
            let why = "no part that could hold it comes to rest on the body";
            return Err(format!("would fall off: {why}; check `--worn`, `--scale` and `--raise`"));
        }
        let freedom = hold::freedom(piece, &surface, &pins, &mut field, landmarks);
        self.body.put_on(&surface.positions, &surface.triangles(), parts);
        Ok((surface, is_turned, freedom))
    }

    /// The pieces of some garments as they would be with nothing more under them, but for capes, which press on nothing.
    fn covers(&self, garments: &[Garment]) -> Vec<(Surface, Vec<Part>)> {
        let pieces = garments.iter().flat_map(|garment| garment.guess.pieces.iter().map(move |piece| (garment, piece)));
        let cover = |(garment, piece): (&Garment, &Piece)| {
            Some((Surface::unwelded(self.graded(garment, piece).ok()?, &piece.surface.faces), piece.parts()))
        };
        pieces.filter(|(_, piece)| piece.anatomy.worn != Worn::Cape).filter_map(cover).collect()
    }

    /// Puts a garment over those before it, and tucks it in for the `outer` ones. `mesh` is the one that it was made
    /// from, and `progress` is called after each large piece.
    pub fn put_on(
        &mut self,
        garment: &Garment,
        mesh: &Mesh,
        outer: &[Garment],
        progress: &mut dyn FnMut(),
    ) -> Result<Fitted, String> {
        let (whole, covers) = (&garment.surface, self.covers(outer));
        let (mut positions, mut freedom) = (whole.positions.clone(), vec![None; whole.positions.len()]);
        let (mut turned, mut triangles, mut is_over) = (Vec::new(), Vec::new(), vec![false; positions.len()]);
        for piece in &garment.guess.pieces {
            let (surface, is_turned, limits) = self.put_on_piece(garment, piece, &covers)?;
            for ((&particle, at), limit) in piece.particles.iter().zip(&surface.positions).zip(limits) {
                (positions[particle as usize], freedom[particle as usize]) = (*at, Some(limit / self.metre()));
            }
            if let Some(under) = (!triangles.is_empty()).then(|| Nearest::new(&positions, triangles.clone())) {
                let is_near = |own: usize| under.distance(positions[own]) < OVERLAP * self.metre();
                piece.particles.iter().for_each(|&own| is_over[own as usize] = is_near(own as usize));
            }
            turned.extend(is_turned.then(|| whole.piece_of[piece.particles[0] as usize]));
            triangles
                .extend(piece.surface.triangles().into_iter().map(|own| own.map(|at| piece.particles[at as usize])));
            progress();
        }
        // A trim keeps its place against the triangle under it.
        let (under, unplace) = (Nearest::new(&whole.positions, triangles), self.to_standard.inverse());
        let vertex = |&particle: &u32| match freedom[particle as usize] {
            Some(limit) => (unplace.apply(positions[particle as usize]), limit),
            None => {
                let sample = under.sample(whole.position(particle), Vec3::ZERO);
                let [was, is] =
                    [&whole.positions, &positions].map(|own| doubled_area(sample.vertices, own).normalize_or(Vec3::Y));
                let (place, offset) = (garment.guess.place, whole.position(particle) - sample.point(&whole.positions));
                let offset =
                    glam::Quat::from_rotation_arc(place.rotation * was, is) * place.rotation * offset * place.scale;
                let limit = sample.parts().filter_map(|(corner, share)| Some(freedom[corner]? * share)).sum();
                (unplace.apply(sample.point(&positions) + offset), limit)
            }
        };
        let has_trims = freedom.contains(&None);
        let (positions, freedom) = whole.particle_of.iter().map(vertex).unzip();
        let mut mesh =
            Mesh { positions, normals: Vec::new(), tangents: Vec::new(), ..whole.wound_alike(mesh).into_owned() };
        let piece_of = |corner: u32| whole.piece_of[whole.particle_of[corner as usize] as usize];
        mesh.faces.iter_mut().filter(|face| turned.contains(&piece_of(face.corners()[0]))).for_each(|face| face.flip());
        Ok(Fitted {
            mesh,
            freedom,
            has_trims,
            is_over: whole.particle_of.iter().map(|&own| is_over[own as usize]).collect(),
        })
    }
}
