//! The built-in figure with a ponytail and a skirt that are rigged with chains of bones.

use std::f32::consts::TAU;

use glam::{Mat4, Vec2, Vec3, vec3};

use crate::animation::{Node, Rig};
use crate::formats::{Group, MeshFile, Paint};
use crate::mesh::{Influences, Mesh};

const HIPS: usize = 0;
const HEAD: usize = 2;
const SKIRT_CHAINS: usize = 8;
const BONES: usize = 5;

/// Adds the joints of a chain of [`BONES`] bones along `path`, from 0 to 1. Returns the first.
pub(crate) fn add_chain(rig: &mut Rig, name: &str, mut parent: usize, path: impl Fn(f32) -> Vec3) -> usize {
    let first = rig.joints.len();
    for index in 0..=BONES {
        let (at, above) = (path(index as f32 / BONES as f32), -rig.joints[parent].1.w_axis.truncate());
        let name = if index == 0 { name.into() } else { format!("{name}.{index}") };
        rig.nodes.push(Node::new(&name, Some(parent), at - above));
        parent = rig.joints.len();
        rig.joints.push((parent, Mat4::from_translation(-at)));
    }
    first
}

/// The two bones that move a point `along` a chain, blended round their joint.
fn along_chain(first: usize, along: f32, share: f32) -> [(u16, f32); 2] {
    let place = (along * BONES as f32 - 0.5).clamp(0.0, BONES as f32 - 1.0);
    let bone = (first + place as usize) as u16;
    [(bone, share * (1.0 - place.fract())), (bone + 1, share * place.fract())]
}

pub(crate) fn skirt_point(round: f32, down: f32) -> Vec3 {
    let (way, radius) = (Vec2::from_angle(TAU * round.fract()), 0.145 + 0.17 * down.powf(0.85));
    vec3(-way.y * radius, 1.03 - 0.4 * down, way.x * radius)
}

fn add_part(file: &mut MeshFile, name: &str, color: Vec3, mesh: &Mesh) {
    let first = file.mesh.faces.len();
    file.mesh.append(mesh);
    file.vertex_count = file.mesh.positions.len();
    file.groups.push(Group { name: name.into(), faces: first..file.mesh.faces.len() });
    file.paint_of.resize(file.mesh.faces.len(), Some(file.paints.len() as u32));
    file.paints.push(Paint::new(name, color, None));
}

pub(crate) fn dressed(mut file: MeshFile) -> MeshFile {
    let chain = |index: usize| {
        add_chain(&mut file.rig, &format!("Skirt{index}"), HIPS, |down| {
            skirt_point(index as f32 / SKIRT_CHAINS as f32, down)
        })
    };
    let (chains, mut influences): (Vec<usize>, _) = ((0..SKIRT_CHAINS).map(chain).collect(), Vec::new());
    // The first row is a waistband, which closes the gap to the body.
    let mut skirt = Mesh::patch([49, 22], |uv| {
        let (place, down) = (uv.x * SKIRT_CHAINS as f32, (uv.y * 21.0 - 1.0) / 20.0);
        let [left, right] = [0, 1].map(|step| chains[(place as usize + step) % SKIRT_CHAINS]);
        let weights = [along_chain(left, down, 1.0 - place.fract()), along_chain(right, down, place.fract())].concat();
        influences.push(Influences::new(if down < 1e-3 { vec![(HIPS as u16, 1.0)] } else { weights }));
        if down < -1e-3 { (skirt_point(uv.x, 0.0) * 0.6).with_y(1.07) } else { skirt_point(uv.x, down.max(0.0)) }
    });
    skirt.influences = std::mem::take(&mut influences);
    add_part(&mut file, "skirt", vec3(0.04, 0.12, 0.38), &skirt);

    let path = |along: f32| vec3(0.0, 1.68 - 0.4 * along * along.sqrt(), -0.065 - 0.17 * along.sqrt());
    let first = add_chain(&mut file.rig, "Ponytail", HEAD, path);
    let mut ponytail = Mesh::patch([13, 26], |uv| {
        let (way, heading) = (Vec2::from_angle(TAU * uv.x.fract()), (path(uv.y + 0.01) - path(uv.y)).normalize());
        influences.push(Influences::new(along_chain(first, uv.y, 1.0)));
        path(uv.y)
            + (Vec3::X * way.x + Vec3::X.cross(heading) * way.y) * (0.002 + 0.09 * (uv.y + 0.03).sqrt() * (1.0 - uv.y))
    });
    ponytail.influences = influences;
    add_part(&mut file, "ponytail", vec3(0.3, 0.07, 0.02), &ponytail);
    file
}
