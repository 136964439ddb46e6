//! Real garments.

use crate::rig::*;

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn garments_swing_against_a_moving_capsule() {
    let garments = [
        ("dress", 0.0254),
        ("mh_blouse_and_skirt", 0.1),
        ("mh_long_skirt", 0.1),
        ("mh_tshirt_and_jeans", 0.1),
        ("short_skirt", 1.0),
        ("tshirt", 0.06),
    ];
    let cheap = garments.map(|(name, scale)| (name, scale, "model = 'links'\nself_collision = false"));
    for (name, scale, keys) in cheap.into_iter().chain([("mh_long_skirt", 0.1, "")]) {
        let cloth = format!(
            "[[cloth]]\nmesh = {:?}\nscale = {scale}\npin = {{ top = 0.03 }}\n{keys}\n",
            sample(&format!("garments/{name}.obj"))
        );
        let rest = advance(&mut play(&cloth), 0.0);
        let (low, high) = rest.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
        let a = vec3(low.x - 0.1, low.y + 0.3 * (high.y - low.y), low.z - 0.1);
        let (b, push) = (a.with_x(high.x + 0.1), 0.1 + 0.75 * (high.z - low.z));
        let keys = format!(
            "[{{ time = 0 }}, {{ time = 1, translate = [0, 0, {push}] }}, {{ time = 2, translate = [0, 0, 0] }}, {{ time = 3, translate = [0, 0, {push}] }}, {{ time = 4, translate = [0, 0, 0] }}]"
        );
        let mut playback =
            play(&format!("{cloth}[[collider]]\nshape = 'capsule'\na = {a}\nb = {b}\nradius = 0.05\nkeys = {keys}"));
        let garment = playback.scene().cloths()[0].clone();
        let (mut deepest, mut now) = (f32::MIN, Vec::new());
        for frame in 1..=sized(70, 240) {
            now = advance(&mut playback, 1.0 / 60.0);
            let shift = Vec3::Z * push * (1.0 - ((frame as f32 / 60.0) % 2.0 - 1.0).abs());
            deepest = deepest.max(largest(now.iter().map(|&at| capsule_depth(at, a + shift, b + shift, [0.05; 2]))));
        }
        assert!(
            (0..now.len()).all(|vertex| now[vertex] == now[garment.file.original(vertex as u32) as usize]),
            "{name} has an open seam"
        );
        over("nearness to the capsule, m", deepest, -0.005);
        under(&format!("depth of {name}, m"), deepest, 1e-3);
        under(&format!("strain of {name}"), strain_of(&garment.shape, &now), 0.02);
    }
}
