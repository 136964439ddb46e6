#![no_main]

use drapery::scene::Scene;
use drapery_fuzz::file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    file("a.obj", b"v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n");
    for name in ["a.pc2", "a.mdd", "a.npy"] {
        let cloth = "[[cloth]]\ngrid = { vertices = [2, 2] }\npins = [{ vertices = [0], follow = 'a' }]";
        let scene = format!("{cloth}\n[[collider]]\nname = 'a'\nshape = 'mesh'\nmesh = 'a.obj'\ncache = '{name}'");
        _ = Scene::parse(&scene, &file(name, data).with_extension("toml"));
    }
});
