//! Meshes, shapes and parameters from a script's objects. `package/index.ts` has their types.

use drapery::glam::{Vec2, Vec3};
use drapery::{ClothParams, CookOptions, Environment, Face, Influences, Mesh, Proxy, Shape};

use super::fields::Field;
use crate::Result;

fn influences(skin: &Field) -> Result<Vec<Influences>> {
    skin.allow(&["skeleton", "joints", "weights"])?;
    let (joints, weights) = (skin.get("joints").indices::<4>()?, skin.get("weights").floats::<4>()?);
    if joints.len() != weights.len() || joints.iter().flatten().any(|&joint| joint > u16::MAX.into()) {
        return skin.refuse("needs four joints under 65,536 and four weights for each vertex");
    }
    let vertex =
        |(joints, weights): ([u32; 4], _)| Influences::new(joints.map(|joint| joint as u16).into_iter().zip(weights));
    Ok(joints.into_iter().zip(weights).map(vertex).collect())
}

pub fn mesh(options: &Field) -> Result<Mesh> {
    let positions = options.get("positions").floats()?.into_iter().map(Vec3::from).collect();
    let mut mesh = Mesh::new(positions, options.get("indices").indices()?.into_iter().map(Face::Triangle).collect());
    mesh.uvs = options.get("uvs").optional(Field::floats)?.into_iter().flatten().map(Vec2::from).collect();
    mesh.influences = options.get("skin").optional(influences)?.unwrap_or_default();
    Ok(mesh)
}

pub fn cook_options(options: &Field) -> Result<CookOptions> {
    let mut cook =
        CookOptions::pinned(options.get("pins").optional(Field::indices::<1>)?.into_iter().flatten().flatten());
    let map = |key| options.get(key).optional(Field::floats::<1>).map(|map| map.unwrap_or_default().into_flattened());
    (cook.maps.max_distance, cook.maps.backstop) = (map("maxDistance")?, map("backstop")?);
    cook.proxy =
        options.get("proxy").optional(Field::index)?.map_or(Proxy::None, |count| Proxy::Vertices(count as usize));
    Ok(cook)
}

/// `None` for a mesh.
pub fn primitive(options: &Field) -> Result<Option<Shape>> {
    let allow = |own: &[&str]| options.allow(&[own, &["shape", "matrix", "friction"]].concat());
    let or = |key, default| options.get(key).optional(Field::vector).map(|vector| vector.unwrap_or(default));
    let radius = || options.get("radius").number();
    Ok(Some(match options.get("shape").text()?.as_str() {
        "sphere" => {
            allow(&["center", "radius"])?;
            Shape::Sphere { center: or("center", Vec3::ZERO)?, radius: radius()? }
        }
        "capsule" => {
            allow(&["a", "b", "radius"])?;
            Shape::Capsule { a: options.get("a").vector()?, b: options.get("b").vector()?, radii: [radius()?; 2] }
        }
        "box" => {
            allow(&["center", "size"])?;
            Shape::Box { center: or("center", Vec3::ZERO)?, size: options.get("size").vector()? }
        }
        "plane" => {
            allow(&["point", "normal"])?;
            Shape::Plane { point: or("point", Vec3::ZERO)?, normal: or("normal", Vec3::Y)? }
        }
        "mesh" => return allow(&["positions", "indices", "skin"]).map(|()| None),
        _ => return options.get("shape").refuse("must be sphere, capsule, box, plane or mesh"),
    }))
}

pub fn params(changes: &Field, mut params: ClothParams) -> Result<ClothParams> {
    let fabric = changes.get("fabric");
    for key in changes.keys()? {
        if key == "fabric" && !fabric.is_text() {
            fabric.keys()?.iter().try_for_each(|key| fabric.apply(key, |key, value| params.fabric.set(key, value)))?;
        } else {
            changes.apply(&key, |key, value| params.set(key, value))?;
        }
    }
    Ok(params)
}

pub fn environment(changes: &Field, mut environment: Environment) -> Result<Environment> {
    changes.allow(&["gravity", "airDensity", "wind", "turbulence"])?;
    for key in changes.keys()? {
        changes.apply(&key, |key, value| environment.set(if key == "wind" { "velocity" } else { key }, value))?;
    }
    Ok(environment)
}
