//! One neural garment for a range of bodies.

use crate::rig::*;

fn scene(stoutness: f32, model: &str, train: &str) -> String {
    format!(
        "[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Walk'\nmorphs = {{ Stout = {stoutness} }}\ncolliders = 'capsules'
        [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = {{ top = 0 }}\nneural = {model:?}\nkeep_outside = false
        [train]\nclips = ['Walk', 'Run']\n{train}"
    )
}

/// Over a walk: the mean strain, and the mean depth of a free vertex in the gap that it should keep from the body, m.
fn faults(stoutness: f32, model: &std::path::Path) -> Vec2 {
    let mut playback = play(&scene(stoutness, model.to_str().unwrap(), ""));
    let (shape, gap) = (playback.scene().cloths()[0].shape.clone(), ClothParams::default().thickness);
    let measure = |_| {
        let (skirt, body) = (advance(&mut playback, 1.0 / 30.0), playback.world_colliders());
        let depth = |&at: &Vec3| {
            let within = |(shape, matrix): &(Shape, Mat4)| {
                let Shape::Capsule { a, b, radii } = *shape else { return 0.0 };
                capsule_depth(at, matrix.transform_point3(a), matrix.transform_point3(b), radii.map(|own| own + gap))
                    .max(0.0)
            };
            largest(body.iter().map(within))
        };
        Vec2::new(strain_of(&shape, &skirt), skirt[41..].iter().map(depth).sum::<f32>() / (skirt.len() - 41) as f32)
    };
    (0..66).map(measure).sum::<Vec2>() / 66.0
}

#[cfg(feature = "train")]
#[test]
fn one_model_dresses_unseen_shapes_about_as_well_as_one_for_each() {
    let (folder, size) =
        (Folder::new(), sized("width = 32\nbatch = 4\nsteps = 400\nlearning_rate = 0.01", "steps = 2000"));
    let train = |name: &str, stoutness: f32, more: &str| {
        folder.write("s.toml", scene(stoutness, name, &format!("{size}\n{more}")));
        folder.succeed(&format!("train s.toml -o {name}"));
        folder.path(name)
    };
    let general = train("general", 0.0, "morphs = { Stout = [0, 1] }");
    for stoutness in sized(vec![0.83], vec![0.17, 0.52, 0.83]) {
        let [own, shared] = [&train("own", stoutness, ""), &general].map(|model| faults(stoutness, model));
        under(&format!("strain and depth {shared} over {own}"), (shared / own).max_element(), 1.5);
    }
    let [blind, shared] = [&train("slim", 0.0, ""), &general].map(|model| faults(0.83, model));
    over(&format!("those of a model for another shape, {blind}, over {shared}"), (blind / shared).max_element(), 1.5);
}

/// It is from `drapery train` on `scene`, with `width = 16`, `components = 8`, `steps = 1000` and `Stout = [0, 1]`.
#[test]
fn a_stored_model_of_version_2_answers_to_its_wearers_shape() {
    let model = fixture("stout-skirt.safetensors");
    let [slim, stout] = [0.0, 1.0].map(|stoutness| {
        under("mean depth, m", faults(stoutness, &model).y, 1e-3);
        advance(&mut play(&scene(stoutness, model.to_str().unwrap(), "")), 0.0)
    });
    under("error of the waist's widening, m", (stout[0].distance(slim[0]) - 0.04).abs(), 0.01);
}
