//! A Unity cloth's sphere and capsule colliders.

use glam::Vec3;
use toml_edit::{Array, Table, value};

use super::file::{Fields, reference};
use super::{Importer, items, set};
use crate::formats::FileError;
use crate::scene::file::Setting;

/// A centre and a radius, and the keys that say whose they are: a cloth's in the world, or a character's at rest.
#[derive(Clone)]
struct End {
    sphere: (Vec3, f32),
    owner: Vec<(&'static str, String)>,
}

fn table_for(first: &End, second: &End) -> Table {
    let (a, b) = (first.sphere, second.sphere);
    let mut table = Table::from_iter([("shape", if a == b { "sphere" } else { "capsule" })]);
    table.extend(first.owner.iter().cloned());
    let keys = match a == b {
        true => vec![("center", Setting::Vector(a.0)), ("radius", Setting::Number(a.1))],
        false => {
            vec![("a", Setting::Vector(a.0)), ("b", Setting::Vector(b.0)), ("radius", Setting::Numbers(vec![a.1, b.1]))]
        }
    };
    keys.into_iter().for_each(|(key, setting)| set(&mut table, key, setting));
    table
}

impl Importer<'_> {
    /// A sphere or capsule collider as two spheres.
    fn ends(&mut self, id: Option<i64>, cloth: &str, wearer: Option<usize>) -> Result<Option<[End; 2]>, FileError> {
        let found = self.file.get(id)?;
        if let Some(stripped) = found.as_ref().filter(|fields| fields.is_stripped) {
            return Err(self.file.needs_prefab(stripped, stripped));
        }
        let Some(fields) = found.filter(|fields| !fields.yaml["m_Radius"].is_badvalue()) else {
            self.warnings
                .extend(id.map(|id| format!("{cloth}: collider {id} is in another file, and is not carried over")));
            return Ok(None);
        };
        if !self.file.is_live(&fields)? {
            let name = self.file.name(&fields)?.unwrap_or("an object".into());
            self.warnings.push(format!("{cloth}: the collider of {name} is disabled or inactive, and is left out"));
            return Ok(None);
        }
        let (matrix, centre) = (self.file.world_matrix(&fields)?, fields.vector("m_Center")?);
        let (scale, height) = (matrix.to_scale_rotation_translation().0.abs(), fields.number("m_Height", 0.0)?);
        let axis = Vec3::AXES[(fields.number("m_Direction", 1.0)? as usize).min(2)];
        let radius = fields.number("m_Radius", 0.5)?
            * if height > 0.0 { scale * (Vec3::ONE - axis) } else { scale }.max_element();
        let half =
            matrix.transform_vector3(axis).normalize_or_zero() * (height * scale.dot(axis) / 2.0 - radius).max(0.0);
        let avatar = wearer.map(|own| &self.avatars[own]);
        let carrier = avatar.map(|own| own.carrier(&self.file, &fields)).transpose()?.flatten();
        Ok(Some([-half, half].map(|offset| {
            let sphere = (matrix.transform_point3(centre) + offset, radius);
            let Some((avatar, (joint, to_rest))) = avatar.zip(carrier) else {
                return End { sphere, owner: vec![("cloth", cloth.into())] };
            };
            let owner = [("character", avatar.name.clone())].into_iter().chain(joint.map(|own| ("joint", own.into())));
            End { sphere: avatar.place(to_rest, sphere), owner: owner.collect() }
        })))
    }

    pub(super) fn add_colliders(
        &mut self,
        fields: &Fields,
        cloth: &str,
        wearer: Option<usize>,
    ) -> Result<(), FileError> {
        let capsules = items(fields, "m_CapsuleColliders").iter().map(|capsule| [reference(capsule), None]);
        let pairs =
            items(fields, "m_SphereColliders").iter().map(|pair| ["first", "second"].map(|end| reference(&pair[end])));
        for ids in capsules.chain(pairs) {
            let [first, second] = [self.ends(ids[0], cloth, wearer)?, self.ends(ids[1], cloth, wearer)?];
            let (Some([a, _]), Some([_, b])) = (first.clone().or(second.clone()), second.or(first)) else { continue };
            if a.owner == b.owner {
                self.add_collider(table_for(&a, &b));
                continue;
            }
            // Its ends are on two joints, or only one is on the avatar.
            if a.owner[0] != b.owner[0] {
                self.warnings.push(format!("{cloth}: a pair of spheres is only half on the avatar, and is not joined"));
                [a, b].iter().for_each(|end| self.add_collider(table_for(end, end)));
                continue;
            }
            let names = [a, b].map(|end| {
                let (name, mut table) = (format!("sphere{}", self.colliders.len()), table_for(&end, &end));
                table["name"] = value(&name);
                self.colliders.push(table);
                name
            });
            let mut pair = Table::from_iter([("shape", "pair")]);
            pair["spheres"] = value(Array::from_iter(names));
            self.colliders.push(pair);
        }
        Ok(())
    }

    /// The cloths of one avatar may list the same collider.
    fn add_collider(&mut self, table: Table) {
        let is_known = |other: &Table| table.contains_key("character") && other.to_string() == table.to_string();
        if !self.colliders.iter().any(is_known) {
            self.colliders.push(table);
        }
    }
}
