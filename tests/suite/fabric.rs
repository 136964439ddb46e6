//! True stiffness at any resolution, and the woven model.

use crate::rig::*;

fn drop_of_hem(now: &[Vec3], columns: u32) -> f32 {
    -centre(&now[now.len() - columns as usize..]).y
}

/// The vertices of a sheet that has hung for long enough, at the solver's own frequency.
fn hung(shape: &ClothShape, fabric: Fabric, model: Model) -> Vec<Vec3> {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(shape, |desc| {
        (desc.params.fabric, desc.params.model, desc.params.tethers) = (fabric, model, false);
        (desc.params.damping, desc.params.sleep_speed) = (32.0, None);
    });
    rig.run(if fabric == Fabric::JERSEY { 30 } else { 16 });
    rig.positions(cloth)
}

#[test]
fn sheets_stretch_as_their_fabric_says_at_any_resolution() {
    let cotton = Fabric::COTTON;
    for (model, stiffness) in [(Model::Links, cotton.stretch()), (Model::Woven, cotton.weft)] {
        for &side in sized(&[32][..], &[32, 64, 128, 256]) {
            // Half of the sides hang, and bear half of the weight on average.
            let expected = cotton.density * G / (4.0 * stiffness);
            let strain = strain_of(&hanging(side), &hung(&hanging(side), cotton, model));
            under(&format!("added strain of {model:?} at {side}²"), (strain - expected).abs(), 0.005);
        }
    }
}

#[test]
fn jersey_hangs_to_its_true_length() {
    let jersey = Fabric::JERSEY;
    for (model, stiffness) in [(Model::Links, jersey.stretch()), (Model::Woven, jersey.weft)] {
        for &side in sized(&[32][..], &[32, 64]) {
            // Links narrow as they stretch, which a pinned edge hinders. The law is that of a strip.
            let columns = if model == Model::Links { side / 4 } else { side };
            let width = (columns - 1) as f32 / (side - 1) as f32;
            let shape = cook(&Mesh::patch([columns, side], |uv| vec3(uv.x * width, -uv.y, 0.0)), 0..columns);
            let extension = drop_of_hem(&hung(&shape, jersey, model), columns) - 1.0;
            let error = extension / (jersey.density * G / (2.0 * stiffness)) - 1.0;
            under(&format!("error of {model:?} at {side}²"), error.abs(), 0.1);
        }
    }
}

#[test]
fn sheets_of_any_resolution_swing_down_in_the_same_time() {
    let time = |(side, model, method): (u32, Model, Method)| {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&sheet(side), |desc| {
            (desc.params.tethers, desc.params.model, desc.params.method) = (false, model, method)
        });
        let (mut frames, mut ahead) = (0.0, 0.5);
        loop {
            rig.step(FRAME);
            let now = centre(&rig.positions(cloth)).z + 0.5;
            if now < 0.0 {
                return (frames + ahead / (ahead - now)) * FRAME;
            }
            (frames, ahead) = (frames + 1.0, now);
            assert!(frames < 120.0);
        }
    };
    let sides = sized(&[16, 32, 44][..], &[32, 64, 128, 256]).iter().map(|&side| (side, Model::Links));
    let ways = sides.chain([(32, Model::Woven)]).map(|(side, model)| (side, model, Method::GaussSeidel));
    let times: Vec<f32> = ways.chain([(16, Model::Links, Method::Projective)]).map(time).collect();
    let spread = largest(times.iter().copied()) / smallest(times.iter().copied()) - 1.0;
    under(&format!("spread of {times:?} s"), spread, 0.05);
}

#[test]
fn a_woven_strip_extends_by_its_warp_or_its_weft_on_any_mesh() {
    const COLUMNS: u32 = 5;
    let regular = Mesh::patch([COLUMNS, 13], |uv| vec3(0.3 * uv.x, -uv.y, 0.0));
    let ragged = irregular([COLUMNS, 13], 3, |uv| vec3(0.3 * uv.x, -uv.y, 0.0));

    let mut fabric = Fabric::new(0.2, 60.0, 10.0, 1e-6);
    fabric.weft = 20.0;
    let (mut rig, mut cases) = (Rig::vacuum(), Vec::new());
    for mesh in [&regular, &ragged] {
        for (grain, stiffness) in [(90.0, fabric.warp), (0.0, fabric.weft)] {
            let shape = cook_with(mesh, |options| (options.pins, options.grain) = ((0..COLUMNS).collect(), grain));
            cases.extend([1800.0, 7200.0].map(|frequency| {
                let cloth = rig.add(&shape, |desc| {
                    (desc.params.fabric, desc.params.model, desc.params.tethers) = (fabric, Model::Woven, false);
                    (desc.params.frequency, desc.params.damping) = (Some(frequency), 32.0);
                });
                (cloth, stiffness, frequency)
            }));
        }
    }
    rig.run(40);
    for (cloth, stiffness, frequency) in cases {
        let error = (drop_of_hem(&rig.positions(cloth), COLUMNS) - 1.0) / (0.2 * G / (2.0 * stiffness)) - 1.0;
        under(&format!("error at {stiffness} N/m and {frequency} Hz"), error.abs(), 0.03);
    }
}

/// The heavy elastica at `segments` + 1 even steps of its length, as reach and drop, by shooting from the tip.
pub fn elastica(gamma: f64, segments: usize) -> Vec<Vec2> {
    let steps = 200 * segments;
    let angles = |tip: f64| {
        let (mut angle, mut curvature, ds) = (tip, 0.0, 1.0 / steps as f64);
        let back = (0..steps).map(|step| {
            curvature += gamma * (step as f64 + 0.5) * ds * angle.cos() * ds;
            angle -= curvature * ds;
            angle = angle.max(-1.0);
            angle
        });
        back.collect::<Vec<_>>()
    };
    let narrow = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if angles(middle)[steps - 1] < 0.0 { (middle, high) } else { (low, middle) }
    };
    let mut points = vec![Vec2::ZERO];
    for segment in angles((0..40).fold((0.0, std::f64::consts::FRAC_PI_2), narrow).0).rchunks(200) {
        let span: Vec2 = segment.iter().map(|&angle| Vec2::from_angle(angle as f32) / steps as f32).sum();
        points.push(points[points.len() - 1] + span);
    }
    points
}

/// Of a clamped strip: the largest distance from the elastica over its length, and the error of the tip's drop over its
/// reach.
fn cantilever_errors(gamma: f32, length: f32, segments: u32, frequency: Option<f32>) -> [f32; 2] {
    let (side, bending) = (1.0 / segments as f32, 0.2 * G * length.powi(3) / gamma);
    let strip = Mesh::patch([2, segments + 2], |uv| vec3(uv.x * side, 0.0, uv.y * (1.0 + side) - side) * length);
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&cook(&strip, 0..4), |desc| {
        (desc.params.fabric, desc.params.model) = (Fabric::new(0.2, 1e4, 1e4, bending), Model::Woven);
        (desc.params.frequency, desc.params.damping, desc.params.tethers) = (frequency, 8.0, false);
    });
    rig.run(160);
    let now: Vec<Vec2> =
        rig.positions(cloth)[2..].chunks(2).map(centre).map(|at| Vec2::new(at.z, -at.y) / length).collect();
    let expected = elastica(gamma.into(), segments as usize);
    let [slope, true_slope] = [&now, &expected].map(|curve| curve[segments as usize]).map(|tip| tip.y / tip.x);
    [largest(now.iter().zip(&expected).map(|(a, b)| a.distance(*b))), slope / true_slope - 1.0]
}

#[test]
fn a_cantilever_follows_the_heavy_elastica() {
    let tip = elastica(10.0, 4)[4];
    under("error of the reference", tip.distance(Vec2::new(0.6564, 0.7002)), 2e-3);
    let long = [(10.0, 12), (30.0, 16), (100.0, 24)].map(|(gamma, segments)| (gamma, 1.0, segments, Some(9600.0)));
    let short = [Some(1800.0), None].map(|frequency| (10.0, 0.2, 20, frequency));
    for (gamma, length, segments, frequency) in long.into_iter().chain(short) {
        let [distance, slope] = cantilever_errors(gamma, length, segments, frequency);
        under(&format!("distance from the curve at Γ = {gamma} and {frequency:?} Hz"), distance, 0.05);
        under("error of drop over reach", slope.abs(), 0.05);
    }
}

#[test]
fn the_bending_frequency_is_where_a_fabric_turns_limp() {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&cook(&Mesh::grid(Vec2::ONE, [13; 2]), []), |desc| {
        (desc.params.fabric, desc.params.model) = (Fabric::new(0.2, 1e4, 1e4, 0.2 * G / 10.0), Model::Woven)
    });
    let needed = rig.solver.bending_frequency(cloth).unwrap();
    let [enough, too_low] = [needed, needed / 2.0].map(|hertz| cantilever_errors(10.0, 1.0, 12, Some(hertz))[1]);
    under(&format!("added droop at {needed} Hz"), enough, 0.02);
    over("added droop at half of that", too_low, 0.1);
}

#[test]
fn hinges_keep_their_rest_angle_and_yarns_their_strain_limit() {
    let roof = Mesh::patch([3; 2], |uv| vec3(uv.x * 0.1, -(uv.y - 0.5).abs() * 0.1, uv.y * 0.1));
    let mut rig = Rig::weightless();
    let cloth =
        rig.add(&cook(&roof, []), |desc| (desc.params.model, desc.params.fabric.bending) = (Model::Woven, 1e-2));
    rig.run(30);
    under("movement, m", farthest(&rig.positions(cloth), &roof.positions), 1e-5);

    let mut limited = Fabric::new(0.2, 2.0, 1.0, 0.0);
    limited.strain_limit = 0.05;
    under("extension, m", drop_of_hem(&hung(&hanging(8), limited, Model::Woven), 8) - 1.0, 0.055);
}

#[test]
fn viscosity_damps_stretching_but_not_flight() {
    let mut rig = Rig::vacuum();
    let cloths = [0.0, 0.03].map(|viscosity| {
        [hanging(5), loose(1.0, 5)].map(|shape| {
            rig.add(&shape, |desc| {
                (desc.params.fabric, desc.params.model) = (Fabric::new(0.2, 30.0, 10.0, 0.0), Model::Woven);
                (desc.params.fabric.viscosity, desc.params.damping, desc.params.tethers) = (viscosity, 0.0, false);
                desc.params.frequency = Some(4800.0);
            })
        })
    });
    rig.run(40);
    let mut bounces = [0f32; 2];
    for _ in 0..20 {
        rig.step(FRAME);
        for (bounce, [hung, _]) in bounces.iter_mut().zip(cloths) {
            *bounce = bounce.max((drop_of_hem(&rig.positions(hung), 5) - 1.0 - 0.2 * G / 60.0).abs());
        }
    }
    under("share of the bounce that is left", bounces[1] / bounces[0], 0.1);
    under("difference in the fall, m", farthest(&rig.positions(cloths[0][1]), &rig.positions(cloths[1][1])), 1e-4);
}

#[test]
fn woven_cloth_is_the_same_on_every_schedule() {
    for side in [12, 48] {
        let [tuned, replayed] = [Schedule::Tuned, Schedule::Replay].map(|schedule| {
            let mut rig = Rig::on(&GPU, schedule);
            let cloth = rig.add(&sheet(side), |desc| desc.params.model = Model::Woven);
            rig.run(4);
            rig.positions(cloth)
        });
        under("difference, m", farthest(&tuned, &replayed), 1e-4);
    }
}

#[test]
fn stiffening_a_cloth_at_rest_does_not_jerk_it() {
    for model in [Model::Links, Model::Woven] {
        let mut rig = Rig::new();
        let cloth = rig.add(&hanging(32), |desc| (desc.params.model, desc.params.damping) = (model, 20.0));
        rig.run(20);
        let (mut before, mut fastest) = (rig.positions(cloth), 0f32);
        for _ in 0..30 {
            rig.change(cloth, |params| {
                let Fabric { warp, weft, shear, bending, .. } = &mut params.fabric;
                [warp, weft, shear, bending].into_iter().for_each(|stiffness| *stiffness *= 10f32.powf(1.0 / 30.0));
                params.damping = 0.5;
            });
            rig.step(FRAME);
            let now = rig.positions(cloth);
            (fastest, before) = (fastest.max(farthest(&now, &before) / FRAME), now);
        }
        under(&format!("speed of {model:?}, m/s"), fastest, 0.1);
    }
}

#[test]
fn a_woven_skirt_stays_calm_when_its_pinned_waist_is_stretched_past_the_strain_limit() {
    let mesh = Mesh::patch([41, 6], |uv| {
        Quat::from_rotation_y(std::f32::consts::TAU * uv.x.fract()) * vec3(0.05 + 0.02 * uv.y, -0.1 * uv.y, 0.0)
    });
    let mut rig = Rig::new();
    let cloth =
        rig.add(&cook(&mesh, 0..41), |desc| (desc.params.model, desc.params.frequency) = (Model::Woven, Some(2400.0)));
    for pin in 0..41 {
        rig.solver.set_pin_target(cloth, pin, Some(mesh.positions[pin as usize] * 1.25)).unwrap();
    }
    for _ in 0..10 {
        rig.step(FRAME);
        under("strain", largest(strains(&mesh, &mesh.positions, &rig.positions(cloth))), 0.3);
    }
}
