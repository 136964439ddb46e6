//! Nothing explodes, and what does break is mended.

use crate::rig::*;
use crate::solids::block;

fn spread(random: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(random.f32())
}

fn point(random: &mut fastrand::Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) - 0.5
}

/// A ragged sheet, a ragged solid or a tree of bones, within a metre of the origin and held there.
fn random_body(random: &mut fastrand::Rng, kind: usize) -> ClothShape {
    let mut mesh = Mesh::grid(Vec2::ONE, [random.u32(2..9), random.u32(2..9)]);
    let roughness = spread(random, 1e-3, 0.6);
    mesh.positions.iter_mut().for_each(|at| *at += point(random) * roughness);
    match kind {
        0..4 => {
            let count = mesh.positions.len() as u32;
            mesh.faces.extend((0..3).map(|_| Face::Triangle([(); 3].map(|()| random.u32(..count)))));
            cook(&mesh, [0, random.u32(..count)])
        }
        4 => {
            let mut solid = block(Vec3::splat(0.5), [random.u32(1..4), 2, 1]);
            solid.positions.iter_mut().for_each(|at| *at += point(random) * roughness / 3.0);
            ClothShape::cook_solid(&solid, None, &CookOptions::pinned([0, 1])).unwrap()
        }
        _ => {
            let (mut bones, mut chains) = (Bones::default(), Chains::new([0]));
            bones
                .joints
                .extend((0..12).map(|joint| Joint::new((joint > 0).then(|| random.u16(..joint)), point(random) * 0.3)));
            (chains.frequency, chains.angle_limit) = ([spread(random, 0.1, 30.0); 2], [spread(random, 1.0, 180.0); 2]);
            bones.chains.push(chains);
            mesh.influences = mesh.positions.iter().map(|_| Influences::new([(random.u16(..12), 1.0)])).collect();
            ClothShape::cook_bones(&mesh, &bones).unwrap()
        }
    }
}

#[test]
fn random_bodies_settings_frame_times_and_colliders_end_finite_and_bounded() {
    let mut rig = Rig::new().with(|world| (world.wind, world.turbulence) = (Vec3::X * 10.0, 1.0));
    let bar = rig.collider(Shape::Capsule { a: Vec3::NEG_X, b: Vec3::X, radii: [0.05, 0.2] }, 0.5);
    let skeleton = rig.solver.add_skeleton(&[Mat4::IDENTITY; 12]).unwrap();
    for seed in 0..sized(36, 300) {
        let (random, kind) = (&mut fastrand::Rng::with_seed(seed), seed as usize % 6);
        let body = rig.add(&random_body(random, kind), |desc| {
            let params = &mut desc.params;
            let [density, stretch, shear, bending] =
                [(0.01, 10.0), (1.0, 1e9), (0.1, 1e9), (1e-8, 1.0)].map(|(low, high)| spread(random, low, high));
            (params.fabric, params.solid.stiffness) =
                (Fabric::new(density, stretch, shear, bending), spread(random, 1e5, 1e12));
            (params.frequency, params.damping) = (Some(spread(random, 30.0, 2000.0)), spread(random, 1e-3, 1e3));
            params.thickness = spread(random, 1e-5, 0.1);
            match kind {
                1 => params.model = Model::Woven,
                2 => params.model = Model::Stretch(Stretch::ScaleInvariant),
                3 => params.method = Method::Jacobi,
                5 => desc.skin = Skin::Skeleton(skeleton),
                _ => {}
            }
        });
        for _ in 0..15 {
            // Up to 20 m/s: a harder blow would rightly stretch the softest of these for metres.
            let (dt, from) = (spread(random, 1e-3, 1.0), rig.solver.collider(bar).unwrap().transform);
            let (share, turn) = ((10.0 * dt).min(1.0), Quat::from_scaled_axis(point(random) * 2.0));
            rig.move_collider(
                bar,
                Transform::new(from.translation.lerp(point(random), share), from.rotation.slerp(turn, share), 1.0),
            );
            rig.step(dt);
        }
        under(&format!("reach of body {seed}, m"), largest(rig.positions(body).iter().map(|at| at.length())), 30.0);
        assert_eq!(rig.status(body).recoveries, 0);
        rig.solver.remove_cloth(body).unwrap();
    }
}

#[test]
fn a_cloth_that_turns_non_finite_is_reset_and_reported_and_its_neighbours_are_unharmed() {
    let shape = hanging(6);
    let rest = &shape.mesh().positions;
    let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let buffer = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 12 * 36,
        usage,
        mapped_at_creation: false,
    });
    let [untroubled, troubled] = [0.0, f32::NAN].map(|flaw| {
        let mut rig = Rig::new();
        rig.collider(ball(Vec3::NEG_Y, 0.2), 0.4);
        let victim =
            rig.add(&shape, |desc| desc.skin = Skin::Positions { buffer: buffer.clone(), offset: 0, stride: 12 });
        let neighbour = rig.add(&sheet(6), |_| {});
        for frame in 0..12 {
            GPU.queue.write_buffer(
                &buffer,
                0,
                bytemuck::cast_slice(&placed(rest, at(if frame == 4 { flaw } else { 0.0 }, 0.0, 0.0))),
            );
            rig.step(FRAME);
            // Reading checks that every vertex is finite.
            read_even_if_recovered(&GPU, &mut rig.solver, victim);
        }
        let now = positions(&read_even_if_recovered(&GPU, &mut rig.solver, victim));
        under("distance from its pose, m", farthest(&now, rest), 0.3);
        (rig.status(victim).recoveries, rig.status(neighbour).recoveries, rig.vertices(neighbour))
    });
    assert_eq!((untroubled.0, troubled.0, troubled.1), (0, 1, 0));
    assert_eq!(untroubled.2, troubled.2);
}
