//! Cooked shapes as bytes and as files.

use crate::rig::*;

/// With all that a sheet's file can hold.
fn garment() -> ClothShape {
    let mut mesh = Runner::mesh([9, 6]);
    mesh.morphs = mesh.positions.iter().map(|at| Morphs::new([(0, at.with_y(0.0) * 0.1)])).collect();
    let shape = cook_with(&mesh, |options| {
        (options.pins, options.regions) = ((0..9).collect(), vec![Region::new(0..8)]);
        options.maps.max_distance = vec![0.3; mesh.positions.len()];
    });
    shape.with_levels(&[24]).unwrap()
}

fn run(shape: &ClothShape, level: usize, model: Model) -> Vec<Vertex> {
    let mut rig = Rig::new();
    let runner = Runner::add(&mut rig, shape);
    rig.change(runner.1, |params| params.model = model);
    rig.solver.set_level(runner.1, level, 0.0).unwrap();
    (1..12).for_each(|frame| _ = (Runner::pose(&mut rig, runner, frame), rig.step(FRAME)));
    rig.vertices(runner.1)
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let (body, sum) = bytes.split_last_chunk_mut().unwrap();
    *sum = crc32fast::hash(body).to_le_bytes();
    bytes
}

#[test]
fn a_loaded_shape_runs_bit_for_bit_as_the_cooked_one() {
    let large = Runner::skirt(sized([70, 64], [251, 200]));
    let refined = cook_with(&Runner::mesh([7, 3]), |options| {
        (options.pins, options.proxy) = ((0..7).collect(), Proxy::Vertices(80))
    });
    let runs = [
        (garment(), 0, Model::Auto),
        (garment(), 1, Model::Links),
        (large, 0, Model::Auto),
        (refined, 0, Model::Links),
    ];
    for (shape, level, model) in runs {
        let loaded = ClothShape::from_bytes(&shape.to_bytes()).unwrap();
        assert!(run(&loaded, level, model) == run(&shape, level, model) && loaded.to_bytes() == shape.to_bytes());
    }
}

#[test]
fn so_do_a_solid_a_rope_bones_and_a_sheet_with_new_pins() {
    let mut bones = Bones::default();
    bones.joints = vec![Joint::new(None, Vec3::ZERO), Joint::new(Some(0), Vec3::X), Joint::new(Some(1), Vec3::X * 2.0)];
    bones.chains = vec![Chains::new([0])];
    let (cube, pinned) = (cuboid(Vec3::ZERO, Vec3::ONE), CookOptions::pinned([0]));
    let mut rig = Rig::new();
    let repinned = rig.add(&sheet(5), |_| {});
    rig.solver.set_pins(repinned, &[0, 24]).unwrap();
    let skeleton = Skin::Skeleton(rig.solver.add_skeleton(&[Mat4::IDENTITY; 3]).unwrap());
    let shapes = [
        (ClothShape::cook_solid(&TetMesh::fill(&cube, Some(0.5)).unwrap(), Some(&cube), &pinned), Skin::None),
        (ClothShape::cook_rope(&[Vec3::ZERO, Vec3::X, Vec3::ONE], &[[0, 1], [1, 2]], &pinned), Skin::None),
        (ClothShape::cook_bones(&Runner::mesh([5, 3]), &bones), skeleton),
        (rig.solver.shape(repinned).cloned(), Skin::None),
    ];
    for (shape, skin) in shapes {
        let shapes = [ClothShape::from_bytes(&shape.clone().unwrap().to_bytes()), shape];
        let [loaded, cooked] = shapes.map(|shape| rig.add(&shape.unwrap(), |desc| desc.skin = skin.clone()));
        rig.run(4);
        assert!(rig.vertices(loaded) == rig.vertices(cooked));
    }
}

#[test]
fn truncated_or_altered_bytes_are_refused() {
    let bytes = garment().to_bytes();
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(
            ClothShape::from_bytes(&bytes[..at]).is_err() && ClothShape::from_bytes(&altered).is_err(),
            "byte {at}"
        );
    }
    refused(ClothShape::from_bytes(&[&bytes[..8], &[9], &bytes[9..]].concat()), "version 9");
    refused(ClothShape::from_bytes(b"v 0 0 0"), "not a cooked");
}

#[test]
fn bytes_that_were_altered_under_a_good_checksum_never_panic() {
    let (bytes, mut random) = (garment().to_bytes(), fastrand::Rng::with_seed(1));
    let mut solver = Solver::new(&GPU.device).unwrap();
    solver.defer_compiling();
    let mut desc = ClothDesc::default();
    desc.skin = Skin::Skeleton(solver.add_morphed_skeleton(&[Mat4::IDENTITY; 3], &[0.5]).unwrap());
    desc.params.self_collision = SelfCollision::Surfaces;
    for _ in 0..sized(4000, 20_000) {
        let mut altered = bytes.clone();
        altered[random.usize(12..bytes.len())] = [0, 1, 0x7f, 0xff, random.u8(..)][random.usize(..5)];
        if let Ok(cloth) =
            ClothShape::from_bytes(&with_checksum(altered)).and_then(|shape| solver.add_cloth(&shape, &desc))
        {
            _ = solver.set_pins(cloth, &[3]);
            _ = solver.set_level(cloth, 1, 0.0);
            solver.remove_cloth(cloth).unwrap();
            // wgpu frees buffers only when something is submitted.
            GPU.queue.submit([]);
        }
    }
}

#[test]
fn the_fixture_opens_from_its_tables_or_from_its_recipe() {
    let (stored, fresh) = (std::fs::read(fixture("garment-1.drape")).unwrap(), garment().to_bytes());
    // The tables start with their version, and the numbers of vertices and of particles.
    let start = [1u32, 54, 48].map(u32::to_le_bytes).concat();
    let at = stored.windows(12).position(|own| own == start).unwrap();
    assert!(!fresh[at..].starts_with(&start) || stored == fresh, "cooking has changed; raise TABLES_VERSION");
    let mut outdated = stored.clone();
    outdated[at] = 0;
    for (bytes, level) in [stored, with_checksum(outdated)].iter().flat_map(|bytes| [(bytes, 0), (bytes, 1)]) {
        let [loaded, cooked] =
            [ClothShape::from_bytes(bytes).unwrap(), garment()].map(|shape| run(&shape, level, Model::Auto));
        under("from one that is cooked now, m", farthest(&positions(&loaded), &positions(&cooked)), 1e-4);
    }
}

#[test]
fn a_scene_bakes_a_cooked_file_as_it_does_the_mesh() {
    let folder = Folder::new();
    // The last corner has two UVs, so the mesh has a vertex that the file has not.
    folder.write(
        "flag.obj",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0.2\nv 2 0 0.3\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
        g left\nf 1/1 2/2 3/3 4/4\ng right\nf 2/2 5/1 3/4\n",
    );
    folder.succeed("cook flag.obj --pin-top 0.01 -o flag.drape");
    let bake = |keys: &str| {
        folder.write("scene.toml", format!("frames = 5\n[[cloth]]\n{keys}"));
        folder.succeed("bake scene.toml -o out.npy");
        folder.npy("out.npy", 5)
    };
    for (of_mesh, of_both) in
        [("pin = { top = 0.01 }", ""), ("", "pin = { group = 'right' }"), ("pin = { top = 0.01 }", "scale = 2")]
    {
        assert_eq!(
            bake(&format!("mesh = 'flag.drape'\n{of_both}")),
            bake(&format!("mesh = 'flag.obj'\n{of_both}\n{of_mesh}"))
        );
    }
    let bytes = folder.read("flag.drape");
    assert_eq!(ClothShape::from_bytes(&bytes).unwrap().pins().len(), 3);
    refused(Scene::open(&folder.write("cut.drape", &bytes[..bytes.len() - 1])), "cut short");
    assert_eq!(folder.run("cook flag.obj -o flag.obj").status.code(), Some(1));
}

#[test]
fn a_worn_cloth_is_cooked_with_its_weights_and_levels() {
    let (folder, figure) = (
        Folder::new(),
        "[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = 'capsules'",
    );
    let worn =
        |keys: &str| format!("{figure}\n[[cloth]]\ncharacter = 'a'\nself_collision = false\nmodel = 'links'\n{keys}");
    let from_mesh = folder.write("mesh.toml", worn("mesh = 'builtin:coarse-skirt'\npin = { top = 0 }"));
    folder.succeed("cook mesh.toml --levels 200,60 -o skirt.drape");
    let scenes =
        [from_mesh, folder.write("cooked.toml", worn("mesh = 'skirt.drape'"))].map(|path| Scene::open(&path).unwrap());
    assert_eq!(scenes[1].cloths()[0].shape.level_count(), 3, "it was cooked again");
    let [first, second] = scenes.map(|scene| advance(&mut Playback::new(scene, &GPU.device, &GPU.queue).unwrap(), 0.1));
    assert!(first == second);
}
