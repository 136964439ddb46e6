//! `[[wind]]`.

use super::keys::{Blend, Keyed, allow_in_keys, blend_rows, read_track};
use super::knob::{keys, read_rows};
use super::node::{Node, Parsed};
use super::pins::Carrier;
use crate::animation::{Track, euler_rotation};
use crate::desc::{Area, AreaWind, Environment, Table, Takers};
use crate::transform::Transform;

pub(super) const AREA_KEYS: [&str; 3] = ["area", "outflow", "falloff"];
pub(super) const RIDING_KEYS: [&str; 2] = ["character", "joint"];

fn read_area(node: &Node) -> Parsed<Area> {
    node.allow(["shape", "center", "radius", "size", "rotate"])?;
    let vector = |key| node.read(key, Node::vector).map(Option::unwrap_or_default);
    let is_box = node
        .read("shape", |shape| shape.choice(&["sphere", "box"]))?
        .map_or(node.get("size").is_some(), |shape| shape == 1);
    if is_box {
        node.allow(["shape", "center", "size", "rotate"])?;
        return Ok(Area::Box {
            center: vector("center")?,
            size: node.require("size")?.vector()?,
            rotation: euler_rotation(vector("rotate")?),
        });
    }
    node.allow(["shape", "center", "radius"])?;
    Ok(Area::Sphere { center: vector("center")?, radius: node.require("radius")?.number()? })
}

/// One wind at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wind {
    pub air: Environment,
    pub area: Option<AreaWind>,
}

impl Wind {
    fn read(node: &Node) -> Parsed<Self> {
        let mut air = Environment::default();
        read_rows(Takers::WIND, node, &mut air)?;
        air.check_rows().map_err(|error| node.blame(error))?;
        if AREA_KEYS.iter().chain(&RIDING_KEYS).all(|key| node.get(key).is_none()) {
            return Ok(Self { air, area: None });
        }
        let plain = AreaWind::new(read_area(node.require("area")?)?, air.wind);
        let area = AreaWind {
            turbulence: air.turbulence,
            outflow: node.read("outflow", Node::number)?.unwrap_or(plain.outflow),
            falloff: node.read("falloff", Node::number)?.unwrap_or(plain.falloff),
            ..plain
        };
        area.check().map(|()| Self { air, area: Some(area) }).map_err(|error| node.blame(error))
    }
}

impl Blend for Wind {
    fn blend(&mut self, to: &Self, share: f32) {
        blend_rows(&mut self.air, &to.air, share);
        let Some((own, to)) = self.area.as_mut().zip(to.area) else { return };
        (own.velocity, own.turbulence) = (self.air.wind, self.air.turbulence);
        own.outflow.blend(&to.outflow, share);
        own.falloff.blend(&to.falloff, share);
        match (&mut own.area, to.area) {
            (Area::Sphere { center, radius }, Area::Sphere { center: to, radius: to_radius }) => {
                *center = center.lerp(to, share);
                radius.blend(&to_radius, share);
            }
            (Area::Box { center, size, rotation }, Area::Box { center: to, size: to_size, rotation: turn }) => {
                (*center, *size) = (center.lerp(to, share), size.lerp(to_size, share));
                *rotation = if *rotation == turn { turn } else { rotation.slerp(turn, share) };
            }
            _ => {}
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SceneWind {
    /// Where nothing is keyed.
    pub set: Wind,
    keyed: Keyed<Wind>,
    /// Of its area, about the centre.
    track: Track,
    pub carrier: Option<Carrier>,
}

impl SceneWind {
    pub(super) fn read(node: &Node) -> Parsed<Self> {
        let names: Vec<&str> = keys::<Environment>(Takers::WIND).chain(AREA_KEYS).collect();
        node.allow(names.iter().copied().chain(RIDING_KEYS).chain(["keys"]))?;
        let set = Wind::read(node)?;
        if set.area.is_none() {
            allow_in_keys(node, keys::<Environment>(Takers::WIND))?;
        }
        let track = read_track(node, Transform::IDENTITY, &names)?;
        Ok(Self { set, keyed: Keyed::read(node, &names, Wind::read)?, track, carrier: None })
    }

    /// `frame` is where its carrier has taken the rest pose.
    pub fn at(&self, time: f64, frame: Transform) -> Wind {
        let (mut wind, moved) = (self.keyed.at(time).unwrap_or(self.set), self.track.at(time));
        let Some(own) = &mut wind.area else { return wind };
        let place = frame * Transform { translation: moved.translation + own.bounds().0, ..moved };
        let (center, scale) = (place.translation, place.scale.abs());
        own.velocity = place.rotation * own.velocity * place.scale.signum();
        own.area = match own.area {
            Area::Sphere { radius, .. } => Area::Sphere { center, radius: radius * scale },
            Area::Box { size, rotation, .. } => {
                Area::Box { center, size: size * scale, rotation: place.rotation * rotation }
            }
        };
        wind
    }
}

/// The world with the winds that blow everywhere summed, and those that have an area.
pub(crate) fn add_winds(mut world: Environment, winds: impl Iterator<Item = Wind>) -> (Environment, Vec<AreaWind>) {
    let (mut gusts, mut areas) = (0.0, Vec::new());
    for Wind { air, area } in winds {
        match area {
            Some(area) => areas.push(area),
            None => (world.wind, gusts) = (world.wind + air.wind, gusts + air.gusts()),
        }
    }
    world.turbulence = (gusts / world.wind.length().max(1e-9)).min(10.0);
    (world, areas)
}
