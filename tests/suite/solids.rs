//! Tetrahedral constraints, and their twin on triangles.

use drapery::glam::{DMat3, DVec3, Mat3};

use crate::rig::*;

/// A box with a corner at the origin, in cubes of six tetrahedra.
pub fn block(size: Vec3, [x, y, z]: [u32; 3]) -> TetMesh {
    let steps = [1, x + 1, (x + 1) * (y + 1)];
    let place = |at: u32| [at % (x + 1), at / steps[1] % (y + 1), at / steps[2]];
    let points = 0..steps[2] * (z + 1);
    let cubes = points.clone().filter(|&at| place(at).iter().zip([x, y, z]).all(|(own, count)| *own < count));
    let paths = [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]];
    TetMesh::new(
        points
            .map(|at| Vec3::from(place(at).map(|part| part as f32)) / vec3(x as f32, y as f32, z as f32) * size)
            .collect(),
        cubes
            .flat_map(|at| {
                paths.map(|[a, b]| [at, at + steps[a], at + steps[a] + steps[b], at + steps.iter().sum::<u32>()])
            })
            .collect(),
    )
}

pub fn cook_solid(solid: &TetMesh, change: impl FnOnce(&mut CookOptions)) -> ClothShape {
    let mut options = CookOptions::default();
    change(&mut options);
    ClothShape::cook_solid(solid, None, &options).unwrap()
}

/// Of each tetrahedron, positive where it is wound as at rest.
pub fn volumes(solid: &TetMesh, now: &[Vec3]) -> Vec<f32> {
    let volume = |pose: &[Vec3], corners: &[u32; 4]| {
        let [a, b, c, d] = corners.map(|corner| pose[corner as usize]);
        (b - a).cross(c - a).dot(d - a) / 6.0
    };
    solid.tetrahedra.iter().map(|corners| volume(now, corners) * volume(&solid.positions, corners).signum()).collect()
}

fn volume_error(solid: &TetMesh, now: &[Vec3]) -> f32 {
    (volumes(solid, now).iter().sum::<f32>() / solid.volume().unwrap() - 1.0).abs()
}

/// Starts a shape with its vertices at `start`, through a joint for each.
pub fn start_at(
    rig: &mut Rig,
    mut mesh: Mesh,
    start: &[Vec3],
    cook: impl FnOnce(&Mesh) -> ClothShape,
    change: impl FnOnce(&mut ClothParams),
) -> ClothId {
    mesh.influences = (0..start.len() as u16).map(|joint| Influences::new([(joint, 1.0)])).collect();
    let joints: Vec<Mat4> =
        start.iter().zip(&mesh.positions).map(|(to, from)| Mat4::from_translation(to - from)).collect();
    let skin = Skin::Skeleton(rig.solver.add_skeleton(&joints).unwrap());
    rig.add(&cook(&mesh), |desc| {
        desc.skin = skin;
        change(&mut desc.params);
    })
}

pub fn deformed(rig: &mut Rig, solid: &TetMesh, start: &[Vec3], change: impl FnOnce(&mut ClothParams)) -> ClothId {
    let cook = |mesh: &Mesh| ClothShape::cook_solid(solid, Some(mesh), &CookOptions::default()).unwrap();
    start_at(rig, solid.boundary().unwrap(), start, cook, change)
}

/// |F − R|², from the singular values of F, which are found as the roots of a cubic.
pub fn strain_squared(f: DMat3) -> f64 {
    let c = f.transpose() * f;
    let mean = (c.x_axis.x + c.y_axis.y + c.z_axis.z) / 3.0;
    let deviation = c - DMat3::IDENTITY * mean;
    let spread = (deviation.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>() / 6.0).sqrt();
    let angle = (deviation.determinant() / (2.0 * spread.powi(3))).clamp(-1.0, 1.0).acos() / 3.0;
    let stretch = |k: f64| (mean + 2.0 * spread * (angle + k * std::f64::consts::TAU / 3.0).cos()).sqrt();
    [stretch(0.0), stretch(2.0), stretch(1.0) * f.determinant().signum()].iter().map(|own| (own - 1.0).powi(2)).sum()
}

/// Compares one substep with XPBD's step for a constraint whose gradient is taken by finite differences.
#[track_caller]
fn check_step(
    name: &str,
    start: &[Vec3],
    end: &[Vec3],
    mass: f64,
    stiffness: f64,
    constraint: impl Fn(&[DVec3]) -> f64,
) {
    let start: Vec<DVec3> = start.iter().map(|at| at.as_dvec3()).collect();
    let slope = |corner: usize, axis: usize| {
        let [ahead, behind] = [1e-6, -1e-6].map(|nudge| {
            let mut nudged = start.clone();
            nudged[corner][axis] += nudge;
            constraint(&nudged)
        });
        (ahead - behind) / 2e-6
    };
    let gradient: Vec<DVec3> =
        (0..start.len()).map(|corner| [0, 1, 2].map(|axis| slope(corner, axis)).into()).collect();
    let mobility = gradient.iter().map(|own| own.length_squared() / mass).sum::<f64>();
    let multiplier = -constraint(&start) / (mobility + 57_600.0 / stiffness);
    let expected: Vec<Vec3> = gradient.iter().map(|own| (own * multiplier / mass).as_vec3()).collect();
    let moves: Vec<Vec3> = end.iter().zip(&start).map(|(end, start)| end - start.as_vec3()).collect();
    let [found, whole] = [&moves, &expected].map(|all| largest(all.iter().map(|own| own.length())));
    let expected: Vec<Vec3> = expected.iter().map(|own| own * (found / whole)).collect();
    under(&format!("error of the direction of {name}"), farthest(&moves, &expected) / found, 2e-3);
    // A step that would overshoot is shortened.
    assert!((0.5..1.002).contains(&(found / whole)), "{name} takes {} of its step", found / whole);
}

#[test]
fn each_constraints_gradient_matches_finite_differences() {
    let solid = TetMesh::new(
        vec![Vec3::ZERO, vec3(0.5, 0.0, 0.1), vec3(0.1, 0.4, 0.0), vec3(0.0, 0.1, 0.6)],
        vec![[0, 1, 2, 3]],
    );
    let edges = |at: &[DVec3]| DMat3::from_cols(at[1] - at[0], at[2] - at[0], at[3] - at[0]);
    let rest = edges(&solid.positions.iter().map(|at| at.as_dvec3()).collect::<Vec<_>>());
    let volume = rest.determinant() / 6.0;
    type Case = (&'static str, fn(&mut Solid), fn(DMat3) -> f64);
    let cases: [Case; 6] = [
        ("stretch", |_| {}, |f| strain_squared(f).sqrt()),
        ("linear stretch", |solid| solid.stretch = Some(Stretch::Linear), |f| strain_squared(f).sqrt()),
        ("nonlinear stretch", |solid| solid.stretch = Some(Stretch::Nonlinear), strain_squared),
        ("volume", |solid| solid.stretch = None, |f| f.determinant() - 1.0),
        (
            "fibre",
            |solid| (solid.stiffness, solid.fiber.stiffness, solid.fiber.rest_scale) = (0.0, 1e5, 0.3),
            |f| f.z_axis.length() - 0.3,
        ),
        (
            "plain fibre",
            |solid| (solid.stiffness, solid.fiber.stiffness, solid.fiber.scale_invariant) = (0.0, 1e5, false),
            |f| f.z_axis.length_squared() / 2.0,
        ),
    ];
    let turn = Mat3::from_quat(Quat::from_scaled_axis(vec3(1.0, 2.0, -0.5)));
    let mut rig = Rig::weightless();
    // Near rest, far from it, and inside out.
    for stretches in [vec3(1.1, 0.93, 1.02), vec3(1.6, 0.5, 1.2), vec3(1.3, -0.1, 0.8)] {
        let map = turn * Mat3::from_diagonal(stretches) * Mat3::from_rotation_x(0.3);
        let start: Vec<Vec3> = solid.positions.iter().map(|&at| map * at).collect();
        for (name, change, constraint) in cases.into_iter().filter(|case| case.0 != "volume" || stretches.y > 0.0) {
            let body = deformed(&mut rig, &solid, &start, |params| {
                (params.frequency, params.solid.preserve_volume) = (Some(240.0), false);
                change(&mut params.solid);
            });
            rig.step(FRAME / 4.0);
            check_step(name, &start, &rig.positions(body), 250.0 * volume, 1e5 * volume, |at| {
                constraint(edges(at) * rest.inverse())
            });
        }
    }
}

#[test]
fn the_gradient_of_triangle_stretch_matches_finite_differences() {
    let mesh = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![Face::Triangle([0, 1, 2])]);
    let (start, mut rig) = ([Vec3::ZERO, vec3(1.2, 0.3, 0.4), vec3(0.1, 0.5, -0.5)], Rig::weightless());
    for (form, power) in [(Stretch::ScaleInvariant, 0.5), (Stretch::Nonlinear, 1.0)] {
        let cloth = start_at(
            &mut rig,
            mesh.clone(),
            &start,
            |mesh| cook(mesh, []),
            |params| {
                (params.frequency, params.model, params.fabric) =
                    (Some(240.0), Model::Stretch(form), Fabric::new(0.6, 50.0, 0.0, 0.0))
            },
        );
        rig.step(FRAME / 4.0);
        check_step(&format!("{form:?}"), &start, &rig.positions(cloth), 0.1, 25.0, |at| {
            let (u, v) = (at[1] - at[0], at[2] - at[0]);
            strain_squared(DMat3::from_cols(u, v, u.cross(v).normalize())).powf(power)
        });
    }
}

#[test]
fn a_body_at_rest_stays_so_however_stiff_and_however_turned() {
    let (solid, mut rig) = (block(Vec3::splat(0.2), [2; 3]), Rig::weightless());
    let transform = Transform::new(Vec3::ONE, Quat::from_scaled_axis(vec3(2.0, -1.0, 1.5)), 1.0);
    let forms = [Some(Stretch::ScaleInvariant), Some(Stretch::Linear), Some(Stretch::Nonlinear), None];
    let bodies = forms.map(|form| {
        [1e4, 1e9, f32::INFINITY].map(|stiffness| {
            rig.add(&cook_solid(&solid, |_| {}), |desc| {
                (desc.transform, desc.params.solid.stretch, desc.params.solid.stiffness) = (transform, form, stiffness);
                desc.params.sleep_speed = None;
            })
        })
    });
    rig.run(40);
    let rest = placed(&solid.positions, transform);
    under(
        "movement, m",
        largest(bodies.as_flattened().iter().map(|&body| farthest(&rig.positions(body), &rest))),
        1e-4,
    );
}

#[test]
fn a_hanging_bar_extends_by_its_modulus_at_two_resolutions() {
    for (cubes, factor) in [([1, 5, 1], 1.0), ([2, 10, 2], 1.0), ([1, 5, 1], 2.0)] {
        let (solid, mut rig) = (block(vec3(0.1, -0.5, 0.1), cubes), Rig::new());
        let at_height =
            |height: f32| (0..).zip(&solid.positions).filter(move |(_, at)| at.y == height).map(|(point, _)| point);
        let shape = cook_solid(&solid, |options| {
            (options.pins, options.elements.stiffness) =
                (at_height(0.0).collect(), vec![factor; solid.tetrahedra.len()])
        });
        let bar = rig.add(&shape, |desc| (desc.params.solid.preserve_volume, desc.params.damping) = (false, 50.0));
        rig.run(25);
        let now = rig.positions(bar);
        let end = centre(&at_height(-0.5).map(|point| now[point as usize]).collect::<Vec<_>>());
        under("error", ((-end.y - 0.5) / (1000.0 * G * 0.25 / (2e5 * factor)) - 1.0).abs(), 0.05);
    }
}

#[test]
fn a_squashed_cube_keeps_its_volume_only_if_asked_to() {
    let (solid, mut rig) = (block(Vec3::splat(0.2), [4; 3]), Rig::weightless());
    rig.collider(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, 0.0);
    let press = rig.collider(Shape::Plane { point: Vec3::Y * 0.2, normal: Vec3::NEG_Y }, 0.0);
    let cubes = [true, false].map(|preserve| {
        rig.add(&cook_solid(&solid, |_| {}), |desc| {
            (desc.params.solid.preserve_volume, desc.params.thickness, desc.params.damping) = (preserve, 0.0, 20.0)
        })
    });
    for frame in 1..=40 {
        rig.move_collider(press, at(0.0, -0.1 * (frame as f32 / 30.0).min(1.0), 0.0));
        rig.step(FRAME);
    }
    under("change of volume with it", volume_error(&solid, &rig.positions(cubes[0])), 0.02);
    over("change without", volume_error(&solid, &rig.positions(cubes[1])), 0.3);
}

fn shape_error(solid: &TetMesh, now: &[Vec3], scale: f32) -> f32 {
    let pairs = (0..now.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    largest(
        pairs.map(|(a, b)| (now[a].distance(now[b]) - scale * solid.positions[a].distance(solid.positions[b])).abs()),
    )
}

#[test]
fn a_flattened_or_scrambled_body_regains_its_shape() {
    let (solid, mut rig, mut random) =
        (block(Vec3::splat(0.3), [3; 3]), Rig::weightless(), fastrand::Rng::with_seed(5));
    let flat: Vec<Vec3> = solid.positions.iter().map(|at| at.with_y(0.0)).collect();
    let scrambled: Vec<Vec3> = flat.iter().map(|_| vec3(random.f32(), random.f32(), random.f32()) * 0.3).collect();
    let starts = [flat, scrambled, vec![Vec3::ZERO; 64]];
    let bodies = starts.map(|start| {
        [true, false].map(|preserve| {
            deformed(&mut rig, &solid, &start, |params| {
                (params.damping, params.solid.preserve_volume) = (20.0, preserve)
            })
        })
    });
    rig.run(90);
    for &body in bodies.as_flattened() {
        let now = rig.positions(body);
        under("error of the shape, m", shape_error(&solid, &now, 1.0), 2e-3);
        assert!(volumes(&solid, &now).iter().all(|&volume| volume > 0.0));
    }
}

fn length_of(solid: &TetMesh, now: &[Vec3]) -> f32 {
    let end = |depth: f32| {
        centre(
            &now.iter()
                .zip(&solid.positions)
                .filter(|(_, rest)| rest.z == depth)
                .map(|(now, _)| *now)
                .collect::<Vec<_>>(),
        )
    };
    end(0.0).distance(end(0.4)) / 0.4
}

#[test]
fn fibres_shorten_a_free_bar_and_let_it_go_again() {
    let (solid, mut rig) = (block(vec3(0.1, 0.1, 0.4), [2, 2, 8]), Rig::weightless());
    let add = |change: fn(&mut ClothParams)| {
        rig.add(&cook_solid(&solid, |_| {}), |desc| {
            desc.params.damping = 40.0;
            change(&mut desc.params);
        })
    };
    let [vellum, muscle, grown] = [
        |params: &mut ClothParams| (params.solid.fiber.stiffness, params.solid.preserve_volume) = (5e4, false),
        |params: &mut ClothParams| (params.solid.fiber.stiffness, params.solid.fiber.rest_scale) = (1e7, 0.7),
        |params: &mut ClothParams| params.rest_scale = 1.2,
    ]
    .map(add);
    rig.run(30);
    under("error of k / (k + k_fibre)", (length_of(&solid, &rig.positions(vellum)) * 1.5 - 1.0).abs(), 0.03);
    under("error of the muscle's length", (length_of(&solid, &rig.positions(muscle)) - 0.7).abs(), 0.02);
    under("error of its volume", volume_error(&solid, &rig.positions(muscle)), 0.03);
    under("error of the grown body, m", shape_error(&solid, &rig.positions(grown), 1.2), 0.02 * 0.1);
    rig.change(muscle, |params| params.solid.fiber.stiffness = 0.0);
    rig.run(30);
    under("error once it has relaxed, m", shape_error(&solid, &rig.positions(muscle), 1.0), 2e-3);
}

#[test]
fn a_scenes_keys_flex_a_muscle_along_its_direction() {
    let mut playback = play(
        "gravity = [0, 0, 0]\n[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.1\ndamping = 40
        fiber = { direction = [1, 0, 0], rest_scale = 0.7 }
        keys = [{ time = 0 }, { time = 0.2, fiber = { stiffness = 1e7 } }, { time = 0.4 }, { time = 0.5, fiber = { stiffness = 0 } }]",
    );
    for expected in [0.7, 1.0] {
        let now = (0..4).map(|_| advance(&mut playback, 0.1)).last().unwrap();
        let width = largest(now.iter().map(|at| at.x)) + largest(now.iter().map(|at| -at.x));
        under("error", (width / 0.2 - expected).abs(), 0.02);
    }
}

#[test]
fn a_body_of_very_unequal_masses_gains_no_energy() {
    let (solid, mut rig) = (block(vec3(0.6, 0.1, 0.1), [6, 1, 1]), Rig::new());
    let mass = |at: &Vec3| [0.01, 0.5, 10.0][(at.x * 4.9) as usize];
    let shape = cook_solid(&solid, |options| {
        (options.pins, options.maps.mass) = (vec![0, 14], solid.positions.iter().map(mass).collect())
    });
    let body = rig.add(&shape, |desc| (desc.params.damping, desc.params.solid.stiffness) = (0.0, 1e6));
    // It starts at rest, so more energy would show as a higher centre of mass.
    let height = |now: &[Vec3]| {
        solid
            .tetrahedra
            .as_flattened()
            .iter()
            .map(|&at| now[at as usize].y * mass(&solid.positions[at as usize]) / 24.0)
            .sum::<f32>()
    };
    let highest = largest((0..180).map(|_| height(&(rig.step(FRAME), rig.positions(body)).1)));
    under("rise, kg m", highest - height(&solid.positions), 0.0);
}

#[test]
fn solids_are_the_same_on_every_schedule_and_hold_up_cloth() {
    for cubes in [3, 13] {
        let shape = cook_solid(&block(Vec3::ONE, [cubes; 3]), |options| options.pins = vec![0, cubes]);
        let [tuned, replayed] = [Schedule::Tuned, Schedule::Replay].map(|schedule| {
            let mut rig = Rig::on(&GPU, schedule);
            let body = rig.add(&shape, |desc| desc.params.frequency = Some(300.0));
            rig.run(2);
            rig.positions(body)
        });
        under("difference, m", farthest(&tuned, &replayed), 1e-4);
    }

    let mut rig = Rig::new();
    rig.collider(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, 0.5);
    let shape = cook_solid(&block(vec3(0.4, 0.1, 0.4), [3, 1, 3]), |_| {});
    let stack = [
        rig.add(&shape, |desc| desc.transform = at(-0.2, 0.005, -0.2)),
        rig.add(&shape, |desc| desc.transform = at(-0.17, 0.12, -0.18)),
        rig.add(&loose(0.3, 6), |desc| desc.transform = at(0.0, 0.24, 0.0)),
    ];
    stack.windows(2).for_each(|pair| rig.solver.set_collides(pair[0], pair[1], true).unwrap());
    rig.run(40);
    under("error of the cloth's height, m", (centre(&rig.positions(stack[2])).y - 0.21).abs(), 0.01);
}
