//! GPU memory comes back once it is not needed.

use crate::rig::*;

#[test]
fn removing_most_cloths_returns_their_memory_and_leaves_the_rest_bit_for_bit() {
    let [(alone, alone_bytes), (among, bytes)] = [0, 400].map(|crowd| {
        let (mut rig, shape) = (Rig::new(), cape(8));
        let skeleton = rig.solver.add_skeleton(&[Mat4::IDENTITY; 200]).unwrap();
        let add = |rig: &mut Rig| {
            rig.add(&shape, |desc| (desc.skin, desc.params.model) = (Skin::Skeleton(skeleton), Model::Links))
        };
        let others: Vec<_> = (0..crowd).map(|_| add(&mut rig)).collect();
        let kept = [add(&mut rig), add(&mut rig)];
        rig.solver.add_attachment(&Attachment::new(kept, vec![[63, 56]])).unwrap();
        rig.run(3);
        let shown = rig.solver.vertices(kept[0]).map(|slice| (slice.buffer().clone(), slice.offset())).unwrap();
        others.into_iter().for_each(|other| rig.solver.remove_cloth(other).unwrap());
        // Until the next step, that is the only buffer which holds them.
        assert_eq!(rig.solver.vertices(kept[0]).map(|slice| (slice.buffer().clone(), slice.offset())).unwrap(), shown);
        rig.run(3);
        (kept.map(|cloth| rig.vertices(cloth)), rig.solver.gpu_bytes())
    });
    assert_eq!(alone, among);
    under("bytes, over those of the two alone", bytes as f32 / alone_bytes as f32, 4.0);
}

#[test]
fn removing_a_collider_mesh_returns_its_memory() {
    let mut rig = Rig::new();
    let floor = rig.solver.add_mesh(&Mesh::grid(Vec2::splat(2.0), [3; 2]), &Skin::None).unwrap();
    rig.collider(Shape::Mesh(floor), 0.4);
    let cloth =
        rig.add(&loose(0.5, 8), |desc| (desc.params.model, desc.transform) = (Model::Links, at(0.0, 0.05, 0.0)));
    let before = rig.solver.gpu_bytes();
    let large = rig.solver.add_mesh(&Mesh::grid(Vec2::ONE, [150; 2]), &Skin::None).unwrap();
    rig.run(2);
    over("bytes with it", rig.solver.gpu_bytes() as f32, 2e6);
    rig.solver.remove_mesh(large).unwrap();
    rig.run(20);
    under("bytes without it", rig.solver.gpu_bytes() as f32, 1.2 * before as f32);
    over("height on the mesh that is left, m", smallest(rig.positions(cloth).iter().map(|at| at.y)), 0.0);
}
