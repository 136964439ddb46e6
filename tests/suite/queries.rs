//! Bounds, ray casts and vertices in the caller's buffer, against the host's own on the vertices that are read back.

use drapery::glam::{DVec3, Vec4};

use crate::rig::*;

/// A crumpled sheet of several slices, a skirt that is changing level, one that is only skinned, and a rope.
fn assorted() -> (Rig, Vec<ClothId>) {
    let (mut rig, skirt) = (Rig::new(), Runner::skirt([17, 8]).with_levels(&[50]).unwrap());
    let wavy = Mesh::patch([96, 96], |uv| vec3(2.5 + uv.x, 0.8 + 0.1 * (20.0 * uv.x * uv.y).sin(), uv.y - 0.5));
    let rope = ClothShape::cook_rope(&[vec3(3.0, 1.2, 0.0), vec3(3.4, 1.2, 0.1)], &[[0, 1]], &CookOptions::pinned([0]));
    let mut cloths = vec![
        rig.add(&cook(&wavy, 0..96), |desc| (desc.params.model, desc.params.frequency) = (Model::Links, Some(300.0))),
    ];
    cloths.extend([Runner::add(&mut rig, &skirt).1, Runner::add(&mut rig, &skirt).1, rig.add(&rope.unwrap(), |_| {})]);
    rig.run(2);
    rig.solver.set_level(cloths[1], 1, 0.2).unwrap();
    rig.solver.set_level(cloths[2], 2, 0.0).unwrap();
    rig.solver.teleport(cloths[2], at(3.3, 0.1, 0.2)).unwrap();
    rig.run(4);
    (rig, cloths)
}

#[test]
fn bounds_are_the_least_box_round_every_vertex() {
    let (mut rig, mut cloths) = assorted();
    cloths.push(rig.add(&sheet(3), |desc| desc.transform = at(-900.0, -5.0, 0.0)));
    let buffer = storage(&[0; 4 + 5 * 32]);
    let (read, _) = GPU.submit(|encoder| {
        rig.solver.write_bounds(encoder, &cloths, &buffer, 4).unwrap();
        rig.solver.read_bounds(encoder, &cloths).unwrap()
    });
    for ((cloth, read), written) in
        cloths.iter().zip(read.wait().unwrap()).zip(download::<[Vec4; 2]>(buffer.slice(4..)))
    {
        let pose = rig.positions(*cloth).into_iter();
        let corners = [pose.clone().reduce(Vec3::min).unwrap(), pose.reduce(Vec3::max).unwrap()];
        assert_eq!(([read.low, read.high], written), (corners, corners.map(|corner| corner.extend(1.0))));
    }
    refused(GPU.submit(|encoder| rig.solver.write_bounds(encoder, &cloths, &buffer, 8)).0, "needs 168");
}

/// Möller and Trumbore's, in double precision.
fn distance_to(ray: &Ray, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (direction, from) = (ray.direction.as_dvec3().normalize(), ray.origin.as_dvec3() - a);
    let (across, up) = (direction.cross(c - a), from.cross(b - a));
    let [u, v, t] = [from.dot(across), direction.dot(up), (c - a).dot(up)].map(|own| own / (b - a).dot(across));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=f64::from(ray.reach)).contains(&t)).then_some(t)
}

#[test]
fn rays_hit_what_they_do_on_the_host() {
    let ((mut rig, cloths), mut random) = (assorted(), fastrand::Rng::with_seed(3));
    rig.change(cloths[0], |params| params.filter.category = 2);
    let mut point = |spread: f32| vec3(3.0, 0.8, 0.0) + (vec3(random.f32(), random.f32(), random.f32()) - 0.5) * spread;
    let ray = |number: u32| {
        let origin = point([0.5, 6.0, 100.0][number as usize % 3]);
        let mut ray = Ray::new(origin, point(0.9) - origin);
        (ray.mask, ray.reach) = (1 + number % 4, if number.is_multiple_of(5) { 2.0 } else { ray.reach });
        ray
    };
    let rays: Vec<Ray> = (0..400).map(ray).collect();
    let hits = GPU.submit(|encoder| rig.solver.cast_rays(encoder, &cloths, &rays)).0.unwrap().wait().unwrap();
    let mut triangles = Vec::new();
    for &cloth in &cloths {
        let (pose, category) = (rig.positions(cloth), rig.solver.params(cloth).unwrap().filter.category);
        let own = rig.solver.shape(cloth).unwrap().mesh().triangles().into_iter().zip(0..);
        triangles.extend(own.map(|(corners, number)| (cloth, number, category, corners.map(|at| pose[at as usize]))));
    }
    for (ray, hit) in rays.iter().zip(&hits) {
        let seen = triangles.iter().filter(|own| own.2 & ray.mask != 0);
        let met = seen.filter_map(|own| Some((distance_to(ray, own.3.map(|at| at.as_dvec3()))?, own)));
        let first = met.min_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(hit.map(|hit| (hit.cloth, hit.triangle)), first.map(|own| (own.1.0, own.1.1)), "{ray:?}");
        if let Some((hit, (distance, (.., corners)))) = hit.zip(first) {
            let point: Vec3 = (0..3).map(|k| corners[k] * hit.weights[k]).sum();
            assert!((f64::from(hit.distance) - distance).abs() < 2e-4 && point.distance(hit.point) < 1e-4, "{hit:?}");
        }
    }
    assert!((100..380).contains(&hits.iter().flatten().count()));
    refused(
        GPU.submit(|encoder| rig.solver.cast_rays(encoder, &cloths, &[Ray::new(Vec3::ZERO, Vec3::ZERO)])).0,
        "direction",
    );
}

#[test]
fn no_ray_slips_between_triangles_even_after_a_dropped_cast() {
    let (mut rig, shape) = (Rig::new(), loose(1.0, 9));
    let cloth = rig.add(&shape, |_| {});
    let inner = shape.mesh().positions.iter().filter(|at| at.abs().max_element() < 0.45);
    let rays: Vec<Ray> =
        inner.flat_map(|&at| [Vec3::Y, vec3(0.3, -0.7, 0.1)].map(|way| Ray::new(at - way, way))).collect();
    drop(rig.solver.cast_rays(&mut GPU.device.create_command_encoder(&Default::default()), &[cloth], &rays));
    let hits = GPU.submit(|encoder| rig.solver.cast_rays(encoder, &[cloth], &rays)).0.unwrap().wait().unwrap();
    assert!(hits.len() == 98 && hits.iter().all(Option::is_some));
}

/// Two floats of the caller's, a tangent, the last position, a normal and the position.
type Own = [f32; 15];

fn deliver(rig: &mut Rig, cloth: ClothId, buffer: &wgpu::Buffer) -> Vec<Own> {
    let mut target = VertexTarget::new(buffer, 60, 60);
    (target.tangent, target.last_position, target.normal, target.position) = (Some(8), Some(24), Some(36), 48);
    GPU.submit(|encoder| rig.solver.write_vertices(encoder, &[(cloth, target)])).0.unwrap();
    download(buffer.slice(60..))
}

fn part(vertices: &[Own], at: usize) -> Vec<Vec3> {
    vertices.iter().map(|own| Vec3::from_slice(&own[at..])).collect()
}

#[test]
fn an_uneven_mirror_keeps_normals_square_to_the_surface_and_the_last_position_can_be_an_offset() {
    let (mut rig, buffer) = (Rig::new(), storage(&[0; 60 * 36]));
    let cloth = rig.add(&sheet(6), |desc| desc.transform.rotation = Quat::from_rotation_z(0.6));
    let matrix =
        Mat4::from_rotation_translation(Quat::from_rotation_x(0.4), Vec3::ONE) * Mat4::from_scale(vec3(-3.0, 0.5, 1.0));
    let mut target = VertexTarget::new(&buffer, 0, 60);
    (target.normal, target.tangent, target.last_position) = (Some(12), Some(24), Some(40));
    (target.transform, target.last_is_offset) = (matrix, true);
    let write = |rig: &mut Rig, target| GPU.submit(|encoder| rig.solver.write_vertices(encoder, &[(cloth, target)])).0;
    write(&mut rig, target.clone()).unwrap();
    let before = rig.positions(cloth);
    rig.run(5);
    write(&mut rig, target.clone()).unwrap();
    for ((own, vertex), last) in download::<Own>(buffer.slice(..)).iter().zip(rig.vertices(cloth)).zip(before) {
        let expected = [
            (0, matrix.transform_point3(vertex.position)),
            (3, matrix.inverse().transpose().transform_vector3(vertex.normal).normalize()),
            (6, matrix.transform_vector3(Vec3::from_slice(&vertex.tangent)).normalize()),
            (10, matrix.transform_vector3(last - vertex.position)),
        ];
        expected
            .into_iter()
            .for_each(|(at, value)| under("difference", Vec3::from_slice(&own[at..]).distance(value), 1e-5));
        assert_eq!(own[9], -vertex.tangent[3]);
    }
    target.transform.y_axis = Vec4::ZERO;
    refused(write(&mut rig, target), "scale is 0");
}

#[test]
fn vertices_reach_the_callers_layout_with_the_last_frames_positions() {
    for level in [0, 1] {
        let (mut rig, buffer) = (Rig::new(), storage(bytemuck::cast_slice(&[7f32; 15 * 37])));
        let cloth = rig.add(&sheet(6), |desc| desc.level = level);
        let first = deliver(&mut rig, cloth, &buffer);
        assert_eq!(part(&first, 6), part(&first, 12));
        rig.solver.set_transform(cloth, at(0.1, 0.0, 0.0)).unwrap();
        rig.run(3);
        let second = deliver(&mut rig, cloth, &buffer);
        assert!(part(&second, 6) == part(&first, 12) && part(&second, 6) != part(&second, 12));
        for (own, vertex) in second.iter().zip(rig.vertices(cloth)) {
            assert_eq!(
                [&own[..6], &own[9..]].concat(),
                [&[7.0; 2][..], &vertex.tangent, vertex.normal.as_ref(), vertex.position.as_ref()].concat()
            );
        }
        let jumps: [fn(&mut Solver, ClothId) -> Result<()>; 3] = [
            |solver, id| solver.teleport(id, at(1.0, 0.0, 0.0)),
            |solver, id| solver.set_transform(id, at(90.0, 0.0, 0.0)),
            Solver::reset,
        ];
        for jump in jumps {
            jump(&mut rig.solver, cloth).unwrap();
            rig.run(1);
            let now = deliver(&mut rig, cloth, &buffer);
            assert!(part(&now, 6) == part(&now, 12) && part(&now, 12) == rig.positions(cloth));
        }
        let mut write = |target| GPU.submit(|encoder| rig.solver.write_vertices(encoder, &[(cloth, target)])).0;
        refused(write(VertexTarget::new(&buffer, 0, 64)), "has 2220 bytes");
        refused(write(VertexTarget::new(&buffer, 0, 8)), "side by side");
    }
}
