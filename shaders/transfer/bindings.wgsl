// The kernels that work between a buffer of the caller's and one of ours take a list of jobs, and go by words.

@group(0) @binding(0) var<storage, read> jobs: array<vec4u>;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> table: array<u32>;

fn source_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(source[at], source[at + 1u], source[at + 2u]));
}

fn taken(at: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&destination[at]));
}

fn taken_vector(at: u32) -> vec3f {
    return vec3f(taken(at), taken(at + 1u), taken(at + 2u));
}

fn put(at: u32, value: f32) {
    atomicStore(&destination[at], bitcast<u32>(value));
}

fn put_vector(at: u32, vector: vec3f) {
    put(at, vector.x);
    put(at + 1u, vector.y);
    put(at + 2u, vector.z);
}
