//! Cloth against itself and other cloth.

use std::f32::consts::TAU;

use crate::rig::*;

fn solid(desc: &mut ClothDesc) {
    desc.params.self_collision = SelfCollision::Surfaces;
}

fn floor(rig: &mut Rig) {
    rig.collider(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, 0.5);
}

fn crossings(rig: &mut Rig, cloths: &[ClothId]) -> usize {
    let triangles = cloths.iter().flat_map(|&cloth| {
        let now = rig.positions(cloth);
        corners(rig.solver.shape(cloth).unwrap().mesh(), &now)
    });
    crossings_among(&triangles.collect::<Vec<_>>())
}

#[track_caller]
fn run_apart(rig: &mut Rig, cloths: &[ClothId], frames: u32) {
    for frame in 0..frames {
        rig.step(FRAME);
        assert_eq!(crossings(rig, cloths), 0, "frame {frame}");
    }
}

/// Root mean square, over one more frame.
fn motion(rig: &mut Rig, cloths: &[ClothId]) -> f32 {
    let mut all = |dt| (rig.step(dt), cloths.iter().flat_map(|&cloth| rig.positions(cloth)).collect::<Vec<_>>()).1;
    let (before, after) = (all(0.0), all(FRAME));
    (before.iter().zip(&after).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / before.len() as f32).sqrt()
}

/// Nearly upright, with its lower end just above the floor.
fn ribbon(length: f32, rows: u32, columns: u32) -> ClothShape {
    cook(
        &Mesh::patch([columns, rows], |uv| {
            vec3(
                0.02 * (columns - 1) as f32 * uv.x,
                0.03 + length * uv.y,
                0.02 * length * uv.y + 0.004 * (30.0 * uv.y).sin(),
            )
        }),
        [],
    )
}

fn pair_all(rig: &mut Rig, cloths: &[ClothId]) {
    for (index, &cloth) in cloths.iter().enumerate() {
        cloths[..index].iter().for_each(|&other| rig.solver.set_collides(cloth, other, true).unwrap());
    }
}

#[test]
fn a_sheet_crumples_over_a_ball_without_crossing() {
    let mut rig = Rig::new();
    floor(&mut rig);
    rig.collider(ball(Vec3::Y * 0.25, 0.12), 0.1);
    let cloth = rig.add(&loose(1.0, sized(16, 64)), |desc| {
        solid(desc);
        desc.transform = at(0.12, 0.45, 0.05);
    });
    run_apart(&mut rig, &[cloth], sized(60, 120));
}

#[test]
fn a_ribbon_falls_into_a_heap_that_comes_to_rest() {
    let mut rig = Rig::new();
    floor(&mut rig);
    let shape = sized(ribbon(0.7, 36, 3), ribbon(2.0, 100, 6));
    let [cloth, ghost] = [solid, |_: &mut ClothDesc| {}].map(|change| rig.add(&shape, change));
    run_apart(&mut rig, &[cloth], sized(200, 600));
    under("motion, m a frame", motion(&mut rig, &[cloth]), 1e-4);
    assert!(crossings(&mut rig, &[ghost]) > 0);
}

#[test]
fn five_sheets_land_in_a_thin_still_stack() {
    let mut rig = Rig::new();
    floor(&mut rig);
    let shape = loose(0.4, sized(5, 12));
    let sheet = |k: u8| {
        rig.add(&shape, |desc| {
            solid(desc);
            desc.params.thickness = 0.002;
            desc.transform = Transform::new(
                vec3(0.01, 0.04, 0.0) * f32::from(k + 1),
                Quat::from_rotation_y(0.3 * f32::from(k)),
                1.0,
            );
        })
    };
    let cloths: Vec<_> = (0..5).map(sheet).collect();
    pair_all(&mut rig, &cloths);
    run_apart(&mut rig, &cloths, sized(50, 300));
    let height = largest(rig.positions(cloths[4]).iter().map(|at| at.y));
    assert!((0.006..0.015).contains(&height), "{height}");
    under("motion, m a frame", motion(&mut rig, &cloths), 1e-4);
}

#[test]
fn a_strip_wrung_twice_and_unwound_hangs_free() {
    let ([columns, rows], mut rig) = (sized([4, 16], [9, 41]), Rig::new());
    let mesh = Mesh::patch([columns, rows], |uv| vec3(0.2 * uv.x - 0.1, -uv.y, 0.0));
    let hem = columns * (rows - 1)..columns * rows;
    let cloth = rig.add(&cook(&mesh, (0..columns).chain(hem.clone())), |desc| {
        solid(desc);
        desc.params.damping = 3.0;
    });
    let half = sized(45, 120);
    for frame in 1..=2 * half {
        let wound = 1.0 - (frame as f32 / half as f32 - 1.0).abs();
        // Twisting shortens the strip, so the lower hand rises.
        let hand = Transform::new(Vec3::Y * 0.12 * wound, Quat::from_rotation_y(2.0 * TAU * wound), 1.0);
        hem.clone().for_each(|pin| {
            rig.solver.set_pin_target(cloth, pin, Some(hand.apply(mesh.positions[pin as usize]))).unwrap()
        });
        run_apart(&mut rig, &[cloth], 1);
    }
    rig.solver.set_pins(cloth, &Vec::from_iter(0..columns)).unwrap();
    run_apart(&mut rig, &[cloth], sized(60, 120));
    under("distance from hanging flat, m", farthest(&rig.positions(cloth), &mesh.positions), 0.05);
}

#[test]
fn free_flight_is_not_slowed() {
    let mut rig = Rig::vacuum();
    let folded = cook(&Mesh::patch([5, 9], |uv| vec3(0.2 * uv.x, 0.005 * uv.y, 0.4 * (uv.y - 0.5).abs())), []);
    let kinds = [SelfCollision::Off, SelfCollision::Particles, SelfCollision::Surfaces];
    let cloths = kinds.map(|kind| {
        rig.add(&folded, |desc| {
            (desc.params.self_collision, desc.params.initial_velocity, desc.params.frequency) =
                (kind, Vec3::NEG_Y * 10.0, Some(600.0))
        })
    });
    rig.run(30);
    let [off, particles, surfaces] = cloths.map(|cloth| centre(&rig.positions(cloth)).y);
    under("difference", (particles / off - 1.0).abs().max((surfaces / off - 1.0).abs()), 0.01);
}

#[test]
fn cloth_on_cloth_does_not_creep_down_a_slope() {
    let (mut rig, tilt) = (Rig::vacuum(), Transform::new(Vec3::ZERO, Quat::from_rotation_z(20f32.to_radians()), 1.0));
    rig.collider(Shape::Plane { point: Vec3::ZERO, normal: tilt.rotation * Vec3::Y }, 0.5);
    let cloths = [(0.4, 0.004), (0.2, 0.008)].map(|(size, height)| {
        rig.add(&loose(size, 5), |desc| {
            (desc.transform, desc.params.cloth_friction) = (tilt * at(0.01, height, 0.02 * size), 0.5)
        })
    });
    pair_all(&mut rig, &cloths);
    let start = centre(&rig.positions(cloths[1]));
    let seconds = sized(1, 5);
    rig.run(60 * seconds);
    under(
        "creep in 5 s, m",
        (centre(&rig.positions(cloths[1])) - start).dot(tilt.rotation * Vec3::X).abs() * 5.0 / seconds as f32,
        1e-3,
    );
}

#[test]
fn particles_keep_their_distance_unless_left_out_or_unpaired() {
    for (collides, paired, held) in [(1.0, true, true), (0.0, true, false), (1.0, false, false)] {
        let mut rig = Rig::new();
        let mesh = Mesh::grid(Vec2::splat(0.2), [6; 2]);
        let cheap = |desc: &mut ClothDesc| {
            (desc.params.self_collision, desc.params.cloth_distance) = (SelfCollision::Particles, Some(0.05))
        };
        let net = rig.add(&cook(&mesh, 0..36), cheap);
        let falling = rig.add(&cook_with(&mesh, |options| options.maps.collides = vec![collides; 36]), |desc| {
            cheap(desc);
            desc.transform = at(0.02, 0.06, 0.02);
        });
        rig.solver.set_collides(net, falling, paired).unwrap();
        rig.run(20);
        let (fixed, now) = (rig.positions(net), rig.positions(falling));
        assert_eq!(centre(&now).y > 0.0, held);
        if held {
            under("overlap, m", largest(now.iter().flat_map(|a| fixed.iter().map(|b| 0.05 - a.distance(*b)))), 0.003);
        }
        // Its own particles are closer at rest than that distance, and are left so.
        under("strain", mean_strain(&mesh, &mesh.positions, &now), 0.01);
    }
}

#[test]
fn every_mix_of_contact_features_keeps_an_edge_first_sheet_out_of_the_floor_and_itself() {
    let mixes = (0..8)
        .filter(|mix| sized([0, 7].contains(mix), true))
        .flat_map(|mix| [0.001, 0.003, 0.01].map(|thickness| (mix, thickness)));
    for (mix, thickness) in mixes {
        let mut rig = Rig::new();
        rig.collider(Shape::Box { center: Vec3::NEG_Y, size: Vec3::splat(2.0) }, 0.5);
        let cloth = rig.add(&ribbon(0.4, 21, 3), |desc| {
            (desc.params.thickness, desc.params.virtual_particles, desc.params.continuous_collision) =
                (thickness, mix & 1 != 0, mix & 2 != 0);
            desc.params.self_collision = if mix & 4 != 0 { SelfCollision::Surfaces } else { SelfCollision::Particles };
        });
        for _ in 0..35 {
            rig.step(FRAME);
            assert!(
                rig.positions(cloth).iter().all(|at| at.y > -1e-3)
                    && (mix & 4 == 0 || crossings(&mut rig, &[cloth]) == 0),
                "mix {mix} at {thickness} m"
            );
        }
    }
}

#[test]
fn cloths_that_start_crossed_come_apart_in_the_order_of_their_layers() {
    for (layers, expected) in [([0, 1], Some(true)), ([1, 0], Some(false)), ([0, 0], None)] {
        let mut rig = Rig::new().with(|world| world.gravity = Vec3::ZERO);
        let flat = Mesh::grid(Vec2::splat(0.3), [8; 2]);
        let dented = Mesh::patch([9; 2], |uv| {
            vec3(0.26 * uv.x - 0.13, 0.004 - 0.012 * (-20.0 * (uv - 0.5).length_squared()).exp(), 0.26 * uv.y - 0.13)
        });
        let cloths = [(&flat, layers[0]), (&dented, layers[1])]
            .map(|(mesh, layer)| rig.add(&cook(mesh, []), |desc| desc.params.layer = layer));
        pair_all(&mut rig, &cloths);
        assert!(crossings(&mut rig, &cloths) > 20);
        rig.run(30);
        assert_eq!(crossings(&mut rig, &cloths), 0, "{layers:?}");
        under("speed, m/s", motion(&mut rig, &cloths) / FRAME, 1.0);
        let [first, second] = cloths.map(|cloth| centre(&rig.positions(cloth)).y);
        assert!(expected.is_none_or(|second_above| second_above == (second > first)), "{layers:?}");
    }
}

#[test]
fn a_shirt_that_starts_in_the_body_and_itself_loads_with_a_warning_and_comes_out() {
    let obj = |mesh: Mesh| {
        let vertices = mesh.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
        vertices
            .chain(mesh.triangles().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)))
            .collect::<String>()
    };
    let round = |turn: f32, radius: f32, y: f32| Quat::from_rotation_y(TAU * turn) * vec3(radius, y, 0.0);
    let bump = |uv: Vec2, at: Vec2, size: f32| (1.0 - (uv.distance(at) / size).powi(4)).max(0.0);
    // A wrap whose end dips through its start, and whose back is 1 cm inside a torso of 12 cm radius.
    let radius = |uv: Vec2| {
        0.128 + 0.008 * uv.x
            - 0.022 * bump(uv * Vec2::new(3.0, 1.0), Vec2::new(1.5, 0.6), 0.33)
            - 0.011 * bump(uv * Vec2::new(4.0, 1.0), Vec2::new(3.7, 0.55), 0.4)
    };
    let (folder, shirt) = (Folder::new(), Mesh::patch([40, 12], |uv| round(-1.25 * uv.x, radius(uv), -0.3 * uv.y)));
    folder.write("shirt.obj", obj(shirt));
    folder.write("body.obj", obj(Mesh::patch([49, 3], |uv| round(-uv.x.fract(), 0.12, 0.2 - 0.7 * uv.y))));
    let text = "[[cloth]]\nmesh = 'shirt.obj'\npin = { top = 0 }\nself_collision = true\n[[collider]]\nshape = 'mesh'\nmesh = 'body.obj'";
    let scene = Scene::open(&folder.write("s.toml", text)).unwrap();
    assert!(
        scene.warnings()[0].contains("through itself") && scene.warnings()[1].contains("inside collider0"),
        "{:?}",
        scene.warnings()
    );
    let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
    let (cloths, mut rig) = (playback.cloths().to_vec(), Rig::new());
    std::mem::swap(&mut rig.solver, playback.solver_mut());
    let inside = |rig: &mut Rig| rig.positions(cloths[0]).iter().filter(|at| at.with_y(0.0).length() < 0.119).count();
    let before = crossings(&mut rig, &cloths);
    assert!(before >= 50 && inside(&mut rig) >= 24, "{before} {}", inside(&mut rig));
    rig.run(30);
    assert!(inside(&mut rig) == 0 && crossings(&mut rig, &cloths) <= before);
    under("speed, m/s", motion(&mut rig, &cloths) / FRAME, 1.0);
}

#[test]
fn a_scene_names_the_cloths_that_collide() {
    let scene = |partner: &str| {
        format!(
            "[[cloth]]\ngrid = {{ size = [0.5, 0.5], vertices = [6, 6] }}\ntranslate = [0, 0.05, 0]\n{partner}\n[[cloth]]\nname = 'net'\ngrid = {{ vertices = [6, 6] }}\npin = {{ top = 0 }}"
        )
    };
    let heights = ["collides_with = ['net']", "collides_with = []"].map(|partner| {
        let mut playback = play(&scene(partner));
        centre(&advance(&mut playback, 0.3)).y
    });
    assert!((heights[0] - 0.004).abs() < 1e-3 && heights[1] < -0.1, "{heights:?}");
    refused(
        Scene::parse(&scene("collides_with = 'nett'"), "s.toml".as_ref()),
        "s.toml:4: there is no other cloth `nett`; did you mean `net`?",
    );
}

#[test]
fn full_lists_are_reported_let_nothing_cross_and_can_grow() {
    let mut rig = Rig::new();
    // Each long edge of the upper sheet lies across dozens of the lower one's narrow faces.
    let upper = rig.add(&loose(0.19, 2), |desc| desc.transform = at(0.0, 0.006, 0.0));
    let cloths = [upper, rig.add(&cook(&Mesh::grid(Vec2::new(0.2, 2.0), [40, 2]), 0..80), |_| {})];
    rig.change(cloths[0], |params| params.acceleration = Vec3::NEG_Y * 50.0);
    pair_all(&mut rig, &cloths);
    run_apart(&mut rig, &cloths, 8);
    assert!(rig.status(cloths[0]).full_contact_lists > 0 && centre(&rig.positions(cloths[0])).y > 0.0);
    (0..4).for_each(|_| rig.solver.grow_contact_lists(cloths[0]).unwrap());
    run_apart(&mut rig, &cloths, 2);
    assert_eq!(rig.status(cloths[0]).full_contact_lists, 0);
}

#[test]
fn a_coarse_sheet_fills_no_list_on_a_fine_one() {
    let mut rig = Rig::new();
    let coarse = rig.add(&loose(0.19, 2), |desc| desc.transform = at(0.0, 0.006, 0.0));
    let cloths = [coarse, rig.add(&cook(&Mesh::grid(Vec2::splat(0.2), [30; 2]), 0..900), |_| {})];
    pair_all(&mut rig, &cloths);
    run_apart(&mut rig, &cloths, 8);
    assert_eq!(cloths.map(|cloth| rig.status(cloth).full_contact_lists), [0; 2]);
    under("error of the gap, m", (centre(&rig.positions(coarse)).y - 0.004).abs(), 1e-3);
}

#[test]
fn nothing_crosses_a_vertex_whose_search_has_stalled() {
    // Every one of the pad's 3,200 triangles is within the gap of the needle's tip, and the one that it points at is
    // among the last that a search would see. With no stiffness, only the guard keeps them apart.
    for corner in [-1.0, 1.0] {
        let mut rig = Rig::vacuum();
        let tip = vec3(0.0183, 0.0, 0.0186) * corner;
        let mut needle = Mesh::default();
        needle.positions = vec![tip, tip + vec3(1e-4, -1.0, 0.0), tip + vec3(-1e-4, -1.0, 1e-4)];
        needle.faces = vec![Face::Triangle([0, 1, 2])];
        let cloths = [(cook(&needle, 0..3), 0.0), (loose(0.04, 41), 0.001)].map(|(shape, height)| {
            rig.add(&shape, |ClothDesc { params, transform, .. }| {
                (*transform, params.frequency) = (at(0.0, height, 0.0), Some(600.0));
                (params.cloth_distance, params.cloth_stiffness) = (Some(0.06), 0.0);
            })
        });
        pair_all(&mut rig, &cloths);
        run_apart(&mut rig, &cloths, 3);
        assert!(rig.status(cloths[0]).full_contact_lists > 0);
    }
}

#[test]
fn a_sheet_squeezed_to_a_point_neither_hangs_nor_takes_more_memory() {
    for kind in [SelfCollision::Surfaces, SelfCollision::Particles] {
        let (mut rig, side) = (Rig::new(), sized(29, 40));
        let mut mesh = Mesh::grid(Vec2::ONE, [side; 2]);
        mesh.influences = vec![Influences::new([(0, 1.0)]); mesh.positions.len()];
        let skeleton = rig.solver.add_skeleton(&[Mat4::from_scale(Vec3::splat(1e-3))]).unwrap();
        let cloth = rig.add(&cook(&mesh, 0..side * side), |desc| {
            (desc.params.self_collision, desc.skin) = (kind, Skin::Skeleton(skeleton));
        });
        let bytes = rig.solver.gpu_bytes();
        rig.step(1.0 / 600.0);
        assert!(rig.status(cloth).full_contact_lists > 0 && rig.solver.gpu_bytes() == bytes);
        under("drift, m", centre(&rig.positions(cloth)).length(), 1e-3);
    }
}

#[test]
fn a_cloths_own_particles_keep_their_distance_alike_on_every_schedule() {
    let mut mesh = Mesh::grid(Vec2::splat(0.2), [6; 2]);
    mesh.append(&Mesh::patch([6; 2], |uv| vec3(0.2 * uv.x - 0.08, 0.1, 0.2 * uv.y - 0.08)));
    let land = |schedule, collides: f32| {
        let mut rig = Rig::on(&GPU, schedule);
        let shape =
            cook_with(&mesh, |options| (options.pins, options.maps.collides) = ((0..36).collect(), vec![collides; 72]));
        let cloth = rig.add(&shape, |desc| {
            (desc.params.self_collision, desc.params.cloth_distance) = (SelfCollision::Particles, Some(0.05));
        });
        rig.run(30);
        rig.positions(cloth)
    };
    let now = land(Schedule::Tuned, 1.0);
    let overlap = largest(now[36..].iter().flat_map(|a| now[..36].iter().map(|b| 0.05 - a.distance(*b))));
    under("overlap, m", overlap.abs(), 0.003);
    assert_eq!(now, land(Schedule::Tuned, 1.0));
    under("difference from the baseline, m", farthest(&now, &land(Schedule::Replay, 1.0)), 1e-3);
    assert!(centre(&now[36..]).y > 0.0 && centre(&land(Schedule::Tuned, 0.0)[36..]).y < 0.0);
}

#[test]
fn runs_with_contact_repeat_bit_for_bit_on_every_schedule() {
    let start = |schedule| {
        let mut rig = Rig::on(&GPU, schedule);
        floor(&mut rig);
        let cloth = rig.add(&ribbon(0.3, 16, 3), solid);
        rig.run(14);
        (rig, cloth)
    };
    let [(mut first, cloth), (mut second, twin), (mut third, replayed)] =
        [Schedule::Tuned, Schedule::Tuned, Schedule::Replay].map(start);
    under("difference from the baseline, m", farthest(&first.positions(cloth), &third.positions(replayed)), 1e-4);
    let saved = first.snapshot();
    first.run(8);
    second.run(8);
    assert_eq!(first.vertices(cloth), second.vertices(twin));
    second.solver.restore(&saved).unwrap();
    second.run(8);
    assert_eq!(first.vertices(cloth), second.vertices(twin));
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_dress_that_starts_tangled_gets_no_worse() {
    let scene = Scene::parse(
        &format!("[[cloth]]\nmesh = {:?}\nscale = 0.0254\npin = {{ top = 0.03 }}", sample("garments/dress.obj")),
        "dress".as_ref(),
    )
    .unwrap();
    let mut rig = Rig::new();
    let cloths = [rig.add(&scene.cloths()[0].shape, solid)];
    let before = crossings(&mut rig, &cloths);
    rig.run(sized(4, 90));
    under("crossings, as a share of the first", crossings(&mut rig, &cloths) as f32 / before as f32, 1.0);
    under("speed, m/s", motion(&mut rig, &cloths) / FRAME, sized(1.0, 0.1));
}

#[test]
fn the_lips_of_a_slit_do_not_pass_through_each_other_while_they_lie_flat() {
    // Two flaps that are joined along their far edge. The second lies just over the first, and sags onto it. Its
    // outer corner is held, or it would tip off.
    let flap = |side: f32, lift: f32| {
        Mesh::patch([2, 3], |uv| vec3(side * (0.1 * uv.x - 0.03 * uv.y * (1.0 - uv.x)), lift * uv.y, 0.2 * uv.y))
    };
    let (mut mesh, mut under_flap) = (flap(1.0, 0.01), flap(-1.0, 0.0));
    under_flap.faces.iter_mut().for_each(|face| {
        let [a, b, c, d] = face.corners().try_into().unwrap();
        *face = Face::Quad([d, c, b, a]);
    });
    mesh.append(&under_flap);
    let mut rig = Rig::new();
    let cloth = rig.add(&cook(&mesh, [0, 1].into_iter().chain(5..12)), solid);
    run_apart(&mut rig, &[cloth], 30);
    over("height of the upper lip, m", rig.positions(cloth)[4].y, 0.0);
}

#[test]
fn layers_that_are_carried_fast_are_not_held_back_by_a_part_that_lags() {
    let (mut rig, speed) = (Rig::weightless(), 6.0);
    // Two pinned layers, and before them a scrap that is left behind.
    let mut mesh = Mesh::patch([3; 2], |uv| (0.1 * uv).extend(-1.0));
    [0.0, 0.004].into_iter().for_each(|z| mesh.append(&Mesh::patch([3; 2], |uv| (0.1 * uv).extend(z))));
    let cloth = rig.add(&cook(&mesh, 9..27), solid);
    for frame in 1..=10 {
        rig.solver.set_transform(cloth, at(0.0, 0.0, speed * FRAME * frame as f32)).unwrap();
        rig.step(FRAME);
    }
    under("lag, m", farthest(&rig.positions(cloth)[9..], &placed(&mesh.positions[9..], at(0.0, 0.0, 1.0))), 1e-4);
}

#[test]
fn a_fast_ball_drives_two_close_layers_before_it() {
    let (mut rig, radius, speed) = (Rig::weightless(), 0.1, 4.0);
    let knee = rig.collider(ball(Vec3::ZERO, radius), 0.0);
    let cloths = [0.11, 0.112].map(|height| {
        rig.add(&loose(0.8, 21), |desc| {
            solid(desc);
            (desc.transform, desc.params.thickness) = (at(0.0, height, 0.0), 0.001);
        })
    });
    pair_all(&mut rig, &cloths);
    let centre_at = |frame: u8| Vec3::Y * speed * FRAME * f32::from(frame);
    for frame in 1..=3 {
        rig.move_collider(knee, Transform::from_translation(centre_at(frame)));
        run_apart(&mut rig, &cloths, 1);
    }
    let nearest = smallest(rig.positions(cloths[0]).iter().map(|at| at.distance(centre_at(3))));
    over("distance from the ball's centre, m", nearest, radius);
}
