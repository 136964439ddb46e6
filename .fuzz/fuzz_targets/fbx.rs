#![no_main]

use drapery::formats::MeshFile;
use drapery_fuzz::file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(read) = MeshFile::open(&file("a.fbx", data)) {
        read.rig.pose(Some(0), 0.1);
        read.rig.morph_weights(Some(0), 0.1);
    }
});
