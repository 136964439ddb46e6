// Small functions that know nothing of cloth. None relies on infinity or NaN.

// Below this a squared length is mostly rounding noise.
const TINY = 1e-30;
const PI = 3.14159265;
// A length beyond any scene, m.
const FAR = 1e12;

// By its bits, and within FAR.
fn is_finite(vector: vec3f) -> bool {
    return all((bitcast<vec3u>(vector) & vec3u(0x7fffffffu)) < vec3u(bitcast<u32>(f32(FAR))));
}

// Bits that sort as the number does, for atomics.
fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn from_ordered(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

fn direction_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(max(squared, TINY)), squared > TINY);
}

// WGSL may reorder sums, which loses a small term that is added to a difference of large ones. No compiler can move a
// term through this. It changes no finite length, and makes NaN one that `check_health` still finds.
fn fenced(difference: vec3f) -> vec3f {
    return max(difference, vec3f(-1e30));
}

// FXC, which Direct3D may fall back on, refuses a store to `vector[variable]`.
fn with_part(vector: vec4f, part: u32, value: f32) -> vec4f {
    return select(vector, vec4f(value), vec4u(0u, 1u, 2u, 3u) == vec4u(part));
}

fn reject(vector: vec3f, normal: vec3f) -> vec3f {
    return vector - normal * dot(vector, normal);
}

fn perpendicular(normal: vec3f) -> vec3f {
    return normalize(reject(select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(normal.x) > 0.8), normal));
}

// How much to add to `offset` so that it is no longer than `limit`.
fn shorten(offset: vec3f, limit: f32) -> vec3f {
    return offset * min(limit * inverseSqrt(max(dot(offset, offset), TINY)) - 1.0, 0.0);
}

// Unlike `mix`, exact when the two are equal.
fn between(start: vec4f, end: vec4f, share: f32) -> vec4f {
    return end + (start - end) * (1.0 - share);
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn compose(outer: vec4f, inner: vec4f) -> vec4f {
    let axis = outer.w * inner.xyz + inner.w * outer.xyz + cross(outer.xyz, inner.xyz);
    return vec4f(axis, outer.w * inner.w - dot(outer.xyz, inner.xyz));
}

fn conjugate(rotation: vec4f) -> vec4f {
    return vec4f(-rotation.xyz, rotation.w);
}

// The shortest turn from one direction to another; none if either has no length.
fn arc(start: vec3f, end: vec3f) -> vec4f {
    let a = direction_or(start, vec3f(0.0));
    let b = direction_or(end, vec3f(0.0));
    let halfway = a + b;
    if dot(halfway, halfway) < 1e-10 && dot(a, b) < 0.0 {
        return vec4f(perpendicular(a), 0.0);
    }
    return normalize(vec4f(cross(a, halfway), max(dot(halfway, halfway) / 2.0, 1e-12)));
}

// The transposed inverse, times the determinant.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// Each candidate is the quaternion times one of its own parts; the largest is the best conditioned.
fn rotation_of(m: mat3x3f) -> vec4f {
    let skew = vec3f(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x);
    let sums = vec3f(m[1].z + m[2].y, m[2].x + m[0].z, m[0].y + m[1].x);
    let trace = m[0].x + m[1].y + m[2].z;
    let own = vec4f(2.0 * vec3f(m[0].x, m[1].y, m[2].z) - trace, trace) + 1.0;
    let largest = max(max(own.x, own.y), max(own.z, own.w));
    var best = vec4f(skew, own.w);
    best = select(best, vec4f(own.x, sums.z, sums.y, skew.x), own.x == largest);
    best = select(best, vec4f(sums.z, own.y, sums.x, skew.y), own.y == largest);
    best = select(best, vec4f(sums.y, sums.x, own.z, skew.z), own.z == largest);
    return normalize(best);
}

fn fold(flat: vec2f) -> vec2f {
    return (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0));
}

// A unit vector folded onto an octahedron, good to 0.005°.
fn pack_direction(direction: vec3f) -> u32 {
    let flat = direction.xy / dot(abs(direction), vec3f(1.0));
    return pack2x16snorm(select(flat, fold(flat), direction.z < 0.0));
}

fn unpack_direction(packed: u32) -> vec3f {
    let flat = unpack2x16snorm(packed);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3f(select(flat, fold(flat), z < 0.0), z));
}

// Three numbers from -1 to 1.
fn hash(seed: u32, cell: u32) -> vec3f {
    var bits = (vec3u(0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u) * (seed + 1u)) ^ vec3u((cell % NOISE_CELLS) * 0x27d4eb2fu);
    bits = (bits ^ (bits >> vec3u(16u))) * 0x7feb352du;
    bits = (bits ^ (bits >> vec3u(15u))) * 0x846ca68bu;
    return vec3f(bits >> vec3u(8u)) / 8388608.0 - 1.0;
}

// Smooth, with a new value at each whole number, and periodic in `NOISE_CELLS`.
fn noise(seed: u32, at: f32) -> vec3f {
    let cell = bitcast<u32>(i32(floor(at)));
    return mix(hash(seed, cell), hash(seed, cell + 1u), smoothstep(0.0, 1.0, fract(at)));
}

// Barycentric weights of the point nearest to the origin. A corner in each column.
fn nearest_weights(corners: mat3x3f, normal: vec3f) -> vec3f {
    let next = mat3x3f(corners[1], corners[2], corners[0]);
    let inside = normal * mat3x3f(cross(corners[1], corners[2]), cross(corners[2], corners[0]),
        cross(corners[0], corners[1]));
    let sides = next - corners;
    let lengths = vec3f(dot(sides[0], sides[0]), dot(sides[1], sides[1]), dot(sides[2], sides[2]));
    let along = saturate(-vec3f(dot(corners[0], sides[0]), dot(corners[1], sides[1]), dot(corners[2], sides[2]))
        / max(lengths, vec3f(TINY)));
    let nearest = corners + mat3x3f(sides[0] * along.x, sides[1] * along.y, sides[2] * along.z);
    let gaps = vec3f(dot(nearest[0], nearest[0]), dot(nearest[1], nearest[1]), dot(nearest[2], nearest[2]));
    var weights = select(vec3f(1.0 - along.x, along.x, 0.0), vec3f(0.0, 1.0 - along.y, along.y), gaps.y < gaps.x);
    weights = select(weights, vec3f(along.z, 0.0, 1.0 - along.z), gaps.z < min(gaps.x, gaps.y));
    let total = inside.x + inside.y + inside.z;
    return select(weights, inside / max(total, TINY), all(inside >= vec3f(0.0)) && total > TINY);
}

// The radius of the least circle round the triangle with these two sides.
fn enclosing_radius(first: vec3f, second: vec3f) -> f32 {
    let squares = vec3f(dot(first, first), dot(second, second), dot(second - first, second - first));
    let longest = max(squares.x, max(squares.y, squares.z));
    let area = cross(first, second);
    let is_acute = 2.0 * longest < squares.x + squares.y + squares.z;
    let through_corners = squares.x * (squares.y * squares.z / max(dot(area, area), TINY));
    return 0.5 * sqrt(select(longest, min(through_corners, longest * (4.0 / 3.0)), is_acute));
}

fn longest_column(columns: mat3x3f) -> f32 {
    return sqrt(max(dot(columns[0], columns[0]), max(dot(columns[1], columns[1]), dot(columns[2], columns[2]))));
}

// The box round two boxes, each a low corner and a high.
fn round_both(a: mat2x3f, b: mat2x3f) -> mat2x3f {
    return mat2x3f(min(a[0], b[0]), max(a[1], b[1]));
}
