//! Applies `strokes` to a map.

use glam::{FloatExt, Vec3};

use crate::formats::MeshFile;
use crate::mesh::Surface;
use crate::scene::file::{Action, Stroke};

const MOST_SMOOTHING_ROUNDS: f32 = 64.0;

fn is_distance(map: &str) -> bool {
    matches!(map, "max_distance" | "backstop")
}

/// What a vertex has where nothing gives it a value.
pub(crate) fn usual_value(map: &str) -> f32 {
    if is_distance(map) { f32::INFINITY } else { f32::from(map != "pin") }
}

/// How much of the stroke reaches a point. The inner half of a soft brush is at full strength.
fn weight(stroke: &Stroke, at: Vec3) -> f32 {
    let twin = if stroke.mirror { at.with_x(-at.x) } else { at };
    let nearest = stroke.points.iter().map(|own| own.distance(at).min(own.distance(twin))).fold(f32::MAX, f32::min);
    let inside = (2.0 - 2.0 * nearest / stroke.radius).clamp(0.0, 1.0);
    if stroke.map == "pin" { inside.ceil() } else { stroke.strength * inside * inside * (3.0 - 2.0 * inside) }
}

/// Spread along the mesh's edges, about half the radius.
fn smoothed(file: &MeshFile, values: &[f32], radius: f32) -> Vec<f32> {
    let surface = match file.mesh.faces.is_empty() {
        true => Surface::of_segments(&file.mesh.positions, &file.segments),
        false => Surface::weld(&file.mesh),
    };
    let spacing =
        surface.edges.iter().map(|edge| surface.distance(edge.ends)).sum::<f32>() / surface.edges.len() as f32;
    let mut own: Vec<f32> = surface.vertex_of.iter().map(|&vertex| values[vertex as usize]).collect();
    for _ in 0..(0.5 * radius / spacing).powi(2).clamp(1.0, MOST_SMOOTHING_ROUNDS) as u32 {
        let mut sums: Vec<(f32, f32)> = own.iter().map(|&value| (value, 1.0)).collect();
        for [to, from] in surface.edges.iter().flat_map(|edge| [edge.ends, [edge.ends[1], edge.ends[0]]]) {
            let sum = &mut sums[to as usize];
            *sum = (sum.0 + own[from as usize], sum.1 + 1.0);
        }
        own = sums.into_iter().map(|(sum, count)| sum / count).collect();
    }
    let of = |(&particle, &value): (&u32, &f32)| own.get(particle as usize).copied().unwrap_or(value);
    surface.particle_of.iter().zip(values).map(of).collect()
}

/// The map with the strokes that are for it. `base` is what its key gives, or empty. After the file's vertices it may
/// go on to `further` points, which are not smoothed.
pub(super) fn brushed(file: &MeshFile, further: &[Vec3], map: &str, base: Vec<f32>, strokes: &[Stroke]) -> Vec<f32> {
    if strokes.iter().all(|stroke| stroke.map != map) {
        return base;
    }
    let base = if base.is_empty() { vec![usual_value(map); file.mesh.positions.len()] } else { base };
    // Distances are blended as d / (d + 1 m), so that "no limit" has a place on the scale.
    let squeezed = |value: f32| if is_distance(map) { 1.0 - (value + 1.0).recip() } else { value };
    let restored = |value: f32| if is_distance(map) { value / (1.0 - value) } else { value };
    let mut values = base.clone();
    for stroke in strokes.iter().filter(|stroke| stroke.map == map) {
        let targets = match stroke.action {
            Action::Paint => vec![stroke.value; values.len()],
            Action::Erase if map == "pin" => vec![0.0; values.len()],
            Action::Erase => base.clone(),
            Action::Smooth => {
                let own: Vec<f32> = values.iter().copied().map(squeezed).collect();
                smoothed(file, &own, stroke.radius).into_iter().map(restored).collect()
            }
        };
        for ((value, target), &at) in values.iter_mut().zip(targets).zip(file.mesh.positions.iter().chain(further)) {
            match weight(stroke, at) {
                0.0 => {}
                1.0 => *value = target,
                share => *value = restored(squeezed(*value).lerp(squeezed(target), share)),
            }
        }
    }
    values
}
