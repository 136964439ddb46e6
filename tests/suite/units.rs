//! Follows the manual's recipe for a world in centimetres with Z up.

use std::f32::consts::FRAC_PI_2;

use crate::rig::*;

#[test]
fn a_world_in_centimetres_with_z_up_moves_as_one_in_metres() {
    let to_solver = Transform::new(Vec3::ZERO, Quat::from_rotation_x(-FRAC_PI_2), 0.01);
    let to_game = to_solver.inverse();
    let mut mesh = Runner::mesh([17, 8]);
    mesh.uvs.clear();
    let (mut metric, mut game) = (Rig::new(), Rig::new());
    let runner = Runner::add(&mut metric, &cook(&mesh, 0..17));
    let post = Collider::new(ball(vec3(3.25, 0.7, 0.2), 0.1));
    metric.solver.add_collider(Scope::All, &post).unwrap();

    // All that the game has is in its own units and axes.
    mesh.transform(to_game.matrix());
    let joints = |frame| Runner::joints(frame).map(|joint| to_game.matrix() * joint * to_solver.matrix());
    let place = |frame| to_game * Runner::place(frame) * to_solver;
    let legs = Runner::legs().map(|mut leg| (leg.transform = to_game, leg).1);
    let mut post = Collider::new(ball(vec3(325.0, -20.0, 70.0), 10.0));

    let shape = cook_with(&mesh, |options| (options.pins, options.z_up) = ((0..17).collect(), true));
    let skeleton = game.solver.add_skeleton(&joints(0)).unwrap();
    legs.iter().for_each(|leg| _ = game.solver.add_collider(Scope::Skeleton(skeleton), leg).unwrap());
    post.transform = to_solver;
    game.solver.add_collider(Scope::All, &post).unwrap();
    let cloth = game.add(&shape, |desc| (desc.skin, desc.transform) = (Skin::Skeleton(skeleton), to_solver * place(0)));
    metric.change(runner.1, |params| params.model = Model::Auto);
    assert_eq!(game.solver.frequency(cloth), metric.solver.frequency(runner.1));
    for frame in 1..20 {
        Runner::pose(&mut metric, runner, frame);
        game.solver.set_joints(skeleton, &joints(frame)).unwrap();
        game.solver.set_transform(cloth, to_solver * place(frame)).unwrap();
        [&mut metric, &mut game].into_iter().for_each(|rig| rig.run(1));
    }
    let buffer = storage(&vec![0; 12 * mesh.positions.len()]);
    let mut target = VertexTarget::new(&buffer, 0, 12);
    target.transform = to_game.matrix();
    GPU.submit(|encoder| game.solver.write_vertices(encoder, &[(cloth, target)])).0.unwrap();
    let expected = Vec::from_iter(metric.positions(runner.1).into_iter().map(|at| vec3(at.x, -at.z, at.y) * 100.0));
    under("difference, cm", farthest(&download(buffer.slice(..)), &expected), 0.1);
}
