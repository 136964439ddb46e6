#![no_main]

use drapery_fuzz::file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    _ = drapery::Snapshot::from_bytes(data);
    // With a good checksum, or nothing behind that would be reached.
    let body = data.split_last_chunk::<4>().map_or(data, |(body, _)| body);
    let cooked = [body, &crc32fast::hash(body).to_le_bytes()].concat();
    _ = drapery::formats::MeshFile::open(&file("a.drape", &cooked));
    _ = drapery::formats::read_network(&file("a.safetensors", data));
});
