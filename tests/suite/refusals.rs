//! Bad input to the library gets a clear error, and leaves the solver as it was.

use crate::rig::*;

#[test]
fn bad_meshes_are_refused() {
    let (options, grid) = (CookOptions::default(), Mesh::grid(Vec2::ONE, [3; 2]));
    let changed = |change: fn(&mut Mesh)| {
        let mut mesh = grid.clone();
        change(&mut mesh);
        ClothShape::cook(&mesh, &options)
    };
    refused(ClothShape::cook(&Mesh::default(), &options), "empty");
    refused(changed(|mesh| mesh.positions[4].y = f32::NAN), "vertex 4");
    refused(changed(|mesh| mesh.faces.push(Face::Triangle([0, 1, 9]))), "face 4 names vertex 9");
    refused(changed(|mesh| mesh.uvs.truncate(2)), "uvs has 2 entries");
    refused(changed(|mesh| mesh.positions.fill(Vec3::ONE)), "no area");
    refused(ClothShape::cook(&grid, &CookOptions::pinned([9])), "a pin names vertex 9");
    let mut options = CookOptions::default();
    options.maps.max_distance = vec![-1.0; 9];
    refused(ClothShape::cook(&grid, &options), "max_distance at vertex 0");
}

#[test]
fn refused_calls_leave_the_run_untouched() {
    let results = [false, true].map(|meddle| {
        let mut rig = Rig::new();
        let (cloth, gone) = (rig.add(&sheet(6), |_| {}), rig.add(&sheet(6), |_| {}));
        let (collider, skeleton) =
            (rig.collider(ball(Vec3::NEG_Y * 0.5, 0.3), 0.4), rig.solver.add_skeleton(&[Mat4::IDENTITY]).unwrap());
        rig.solver.remove_cloth(gone).unwrap();
        rig.add(&sheet(5), |_| {});
        rig.run(5);
        if meddle {
            let solver = &mut rig.solver;
            let mut params = |change: fn(&mut ClothParams)| {
                let mut params = ClothParams::default();
                change(&mut params);
                solver.set_params(cloth, &params)
            };
            refused(params(|params| params.damping = -1.0), "damping is -1, but must be 0 or more");
            refused(params(|params| params.fabric.warp = f32::NAN), "stretch is NaN");
            refused(params(|params| params.frequency = Some(1e9)), "frequency");
            refused(params(|params| params.virtual_pattern = vec![Vec3::ONE]), "sum to 1");
            refused(solver.reset(gone), "was removed");
            refused(Rig::new().solver.reset(cloth), "another solver");
            refused(solver.set_transform(cloth, at(f32::NAN, 0.0, 0.0)), "translation");
            refused(solver.set_pin_target(cloth, 0, Some(Vec3::NAN)), "target");
            refused(solver.set_pins(cloth, &[36]), "vertex 36");
            refused(solver.set_collider(collider, &Collider::new(ball(Vec3::NAN, 1.0))), "position");
            refused(solver.add_collider(Scope::All, &Collider::new(ball(Vec3::ZERO, -1.0))), "radius");
            refused(solver.add_collider(Scope::Cloth(gone), &Collider::new(ball(Vec3::ZERO, 1.0))), "was removed");
            refused(solver.set_joints(skeleton, &[Mat4::NAN]), "joint 0");
            refused(solver.set_skin(cloth, &Skin::Skeleton(skeleton)), "no skin weights");
            refused(GPU.submit(|encoder| solver.step(encoder, f32::NAN)).0, "time");
        }
        rig.run(5);
        rig.vertices(cloth)
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn one_collider_too_many_is_refused() {
    let mut rig = Rig::new();
    let cloth = rig.add(&sheet(4), |_| {});
    let far = Collider::new(ball(Vec3::X * 9.0, 0.1));
    (0..Solver::MAX_COLLIDERS).for_each(|_| _ = rig.solver.add_collider(Scope::Cloth(cloth), &far).unwrap());
    refused(rig.solver.add_collider(Scope::All, &Collider::new(ball(Vec3::ZERO, 9.0))), "limit is 256");
    rig.run(10);
    assert!((-0.2..0.0).contains(&centre(&rig.positions(cloth)).y));
}
