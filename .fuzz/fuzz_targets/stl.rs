#![no_main]

use drapery::formats::MeshFile;
use drapery_fuzz::file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(read) = MeshFile::open(&file("a.stl", data)) {
        _ = drapery::ClothShape::cook(&read.mesh, &drapery::CookOptions::pinned([0]));
    }
});
