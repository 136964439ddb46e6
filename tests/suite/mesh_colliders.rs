//! Meshes as colliders, and the forces on colliders.

use std::f32::consts::{PI, TAU};

use drapery::formats::MeshFile;

use crate::rig::*;

pub fn globe(center: Vec3, radius: f32, side: u32) -> Mesh {
    Mesh::patch([2 * side + 1, side + 1], |uv| {
        center
            + Quat::from_rotation_y(uv.x.fract() * TAU)
                * vec3((uv.y * PI).sin().max(0.0), (uv.y * PI).cos(), 0.0)
                * radius
    })
}

pub fn add_mesh(rig: &mut Rig, mesh: &Mesh, skin: &Skin, friction: f32) -> ColliderId {
    let mesh = rig.solver.add_mesh(mesh, skin).unwrap();
    rig.collider(Shape::Mesh(mesh), friction)
}

#[test]
fn a_sheet_lies_on_a_meshed_ball_as_on_a_true_one() {
    let center = Vec3::NEG_Y * 0.25;
    let mut inside_out = globe(center, 0.2, 24);
    inside_out.positions.iter_mut().for_each(|at| at.x = -at.x);
    let results = [None, Some(globe(center, 0.2, 24)), Some(inside_out)].map(|mesh| {
        let mut rig = Rig::new();
        match mesh {
            Some(mesh) => add_mesh(&mut rig, &mesh, &Skin::None, 0.5),
            None => rig.collider(ball(center, 0.2), 0.5),
        };
        let cloth = rig.add(&loose(0.4, 12), |desc| desc.params.damping = 4.0);
        rig.run(45);
        rig.positions(cloth)
    });
    for meshed in &results[1..] {
        under("difference of the centres, m", centre(meshed).distance(centre(&results[0])), 3e-3);
        under("depth, m", largest(meshed.iter().map(|at| 0.2 - at.distance(center))), 0.0);
    }
}

#[test]
fn cloth_inside_overlapping_shells_leaves_them_all() {
    let centres = [vec3(-0.1, -0.15, 0.0), vec3(0.1, -0.15, 0.0)];
    let mut body = globe(centres[0], 0.2, 12);
    body.append(&globe(centres[1], 0.2, 12));
    // With no gravity, any speed comes from the overlap.
    let mut rig = Rig::new().with(|world| world.gravity = Vec3::ZERO);
    add_mesh(&mut rig, &body, &Skin::None, 0.8);
    let cloth = rig.add(&loose(0.4, 13), |desc| desc.params.damping_brakes_flight = true);
    rig.run(29);
    let before = rig.positions(cloth);
    rig.run(1);
    let now = rig.positions(cloth);
    under("depth, m", largest(now.iter().flat_map(|at| centres.map(|center| 0.2 - at.distance(center)))), 1e-3);
    under("speed, m/s", farthest(&before, &now) / FRAME, 1.0);
}

#[test]
fn an_open_mesh_holds_from_above_and_leaves_alone_what_is_beside_or_well_below_it() {
    let mut rig = Rig::vacuum();
    add_mesh(&mut rig, &Mesh::grid(Vec2::ONE, [4; 2]), &Skin::None, 0.5);
    let thrown = rig.add(&loose(0.3, 4), |desc| {
        (desc.transform, desc.params.initial_velocity) = (at(0.0, 0.5, 0.0), Vec3::NEG_Y * 30.0)
    });
    let [beside, below] =
        [at(0.66, 0.1, 0.0), at(0.0, -0.1, 0.0)].map(|place| rig.add(&loose(0.3, 4), |desc| desc.transform = place));
    rig.run(30);
    under("error of the height, m", (centre(&rig.positions(thrown)).y - 0.004).abs(), 1e-3);
    assert!([beside, below].into_iter().all(|cloth| centre(&rig.positions(cloth)).y < -0.9));
}

#[test]
fn a_mesh_carries_cloth_however_it_is_moved() {
    let mut floor = Mesh::patch([3; 2], |uv| vec3(2.0 * uv.x - 1.0, -0.004, 2.0 * uv.y - 1.0));
    floor.influences = vec![Influences::new([(0, 1.0)]); 9];
    let place =
        |time: f32| Transform::new(vec3(0.4, 0.5, 0.0) * time * time, Quat::from_rotation_y(0.6 * time * time), 1.0);
    let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let buffer =
        GPU.device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 108, usage, mapped_at_creation: false });
    for way in 0..3 {
        let mut rig = Rig::vacuum();
        let skeleton = rig.solver.add_skeleton(&[Mat4::IDENTITY]).unwrap();
        let skins =
            [Skin::None, Skin::Skeleton(skeleton), Skin::Positions { buffer: buffer.clone(), offset: 0, stride: 12 }];
        let cloth = rig.add(&loose(0.3, 4), |desc| desc.params.damping = 0.0);
        let collider = add_mesh(&mut rig, &floor, &skins[way], 1.0);
        let rest = rig.positions(cloth);
        for place in (1..=45).map(|frame| place(frame as f32 * FRAME)) {
            rig.move_collider(collider, if way == 0 { place } else { Transform::IDENTITY });
            rig.solver.set_joints(skeleton, &[place.matrix()]).unwrap();
            GPU.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&placed(&floor.positions, place)));
            rig.step(FRAME);
        }
        under(&format!("slip by way {way}, m"), farthest(&rig.positions(cloth), &placed(&rest, place(0.75))), 5e-3);
        let Shape::Mesh(mesh) = rig.solver.collider(collider).unwrap().shape else { panic!() };
        refused(rig.solver.remove_mesh(mesh), "remove the collider first");
        rig.solver.remove_collider(collider).unwrap();
        rig.solver.remove_mesh(mesh).unwrap();
        refused(rig.solver.add_collider(Scope::All, &Collider::new(Shape::Mesh(mesh))), "was removed");
    }
}

#[test]
fn ten_thousand_vertices_land_on_a_body_of_47_000_triangles() {
    let (mut rig, center) = (Rig::new(), Vec3::NEG_Y * 0.305);
    add_mesh(&mut rig, &globe(center, 0.3, 109), &Skin::None, 0.4);
    let cloth = rig.add(&loose(1.0, 100), |desc| desc.params.initial_velocity = Vec3::NEG_Y);
    rig.run(sized(2, 20));
    let deepest = largest(rig.positions(cloth).iter().map(|at| 0.3 - at.distance(center)));
    assert!((-0.005..0.0).contains(&deepest), "{deepest}");
}

#[test]
fn a_collider_feels_the_weight_that_it_carries() {
    for (meshed, side) in [(false, 16), (true, 10), (false, sized(10, 50))] {
        let (mut rig, center) = (Rig::vacuum(), vec3(0.0, -0.31, 0.0));
        rig.collider(ball(Vec3::X * 9.0, 0.1), 0.4);
        let shape = if meshed {
            Shape::Mesh(rig.solver.add_mesh(&globe(Vec3::ZERO, 0.3, 12), &Skin::None).unwrap())
        } else {
            ball(Vec3::ZERO, 0.3)
        };
        let mut carrier = Collider::new(shape);
        (carrier.transform.translation, carrier.friction, carrier.reports_force) = (center, 1.5, true);
        let id = rig.solver.add_collider(Scope::All, &carrier).unwrap();
        let cloths = [0.0, 0.04]
            .map(|x| rig.add(&loose(0.4, side), |desc| (desc.transform, desc.params.damping) = (at(x, 0.0, 0.0), 6.0)));
        rig.run(120);
        let felt = GPU.submit(|encoder| rig.solver.read_forces(encoder, &[id])).0.unwrap().wait().unwrap()[0];
        let weight = Vec3::NEG_Y * 0.15 * 0.16 * G;
        under("error of the force", felt.force.distance(2.0 * weight) / (2.0 * weight).length(), 0.03);
        let torque: Vec3 = cloths.into_iter().map(|cloth| (centre(&rig.positions(cloth)) - center).cross(weight)).sum();
        under("error of the torque", felt.torque.distance(torque) / torque.length(), 0.1);
    }
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn drape_settles_a_skirt_on_a_real_body() {
    let (folder, [skirt, body]) =
        (Folder::new(), ["mh_long_skirt", "mh_base_body"].map(|name| sample(&format!("garments/{name}.obj"))));
    let output = folder
        .command("drape -o out.obj --scale 0.1 --group body --pin-top 0.05 --frames 180")
        .arg(skirt)
        .arg("--on")
        .arg(&body)
        .output()
        .unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("still moves"), "{output:?}");
    let mut body = MeshFile::open(&body).unwrap().select(&["body"]).unwrap().mesh;
    body.transform(Mat4::from_scale(Vec3::splat(0.1)));
    let triangles = corners(&body, &body.positions);
    under(
        "depth, m",
        largest(
            MeshFile::open(&folder.path("out.obj")).unwrap().mesh.positions.iter().map(|&at| depth(at, &triangles)),
        ),
        1e-3,
    );
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_skirt_stays_outside_a_walking_body_of_many_shells() {
    let (body, skirt) =
        (sample("characters/AnimationLibrary_Godot_Standard.gltf"), sample("garments/mh_long_skirt.obj"));
    let mut playback = play(&format!(
        "[[character]]\nname = 'a'\nfile = {body:?}\nanimation = 'Walk_Loop'\ncolliders = 'mesh'
        [[cloth]]\nmesh = {skirt:?}\nscale = 0.1\ntranslate = [0, 0.85, 0]\ncharacter = 'a'\npin = {{ top = 0.05 }}"
    ));
    let (skirt, body) =
        (playback.scene().cloths()[0].clone(), playback.scene().objects().nth(1).unwrap().1.mesh.clone());
    let free: Vec<usize> =
        (0..skirt.file.vertex_count).filter(|&vertex| !skirt.shape.pins().contains(&(vertex as u32))).collect();
    let mut worst = 0;
    for frame in 1..=sized(45, 150) {
        let now = advance(&mut playback, 1.0 / 60.0);
        if frame >= 30 && frame % sized(5, 1) == 0 {
            let triangles = corners(&body, &positions(&playback.posed_vertices(1).unwrap()));
            worst = worst.max(free.iter().filter(|&&vertex| depth(now[vertex], &triangles) > 0.002).count());
        }
    }
    under("share inside", worst as f32 / free.len() as f32, 0.01);
}

#[test]
fn a_floor_holds_however_far_it_is_from_the_first_vertex_of_its_mesh() {
    let mut mesh = Mesh::grid(Vec2::ONE, [2; 2]);
    mesh.positions.iter_mut().for_each(|at| at.x += 2e5);
    mesh.append(&Mesh::grid(Vec2::splat(4.0), [2; 2]));
    let mut rig = Rig::new();
    add_mesh(&mut rig, &mesh, &Skin::None, 0.5);
    let cloth = rig.add(&loose(0.5, 6), |desc| desc.transform = at(0.0, 0.2, 0.0));
    rig.run(40);
    under("error of the height, m", (centre(&rig.positions(cloth)).y - 0.004).abs(), 1e-3);
}
