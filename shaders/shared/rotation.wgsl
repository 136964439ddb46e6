// The rotation nearest to a matrix, which stays a rotation when the matrix is flat or inside out.

fn squared_norm(m: mat3x3f) -> f32 {
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]);
}

const IDENTITY = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);

// One-sided Jacobi: turns pairs of columns until they are square to each other. The flip lands on the least stretch.
fn rotation_by_sweeps(m: mat3x3f) -> mat3x3f {
    var a = m;
    var v = IDENTITY;
    for (var k = 0u; k < 12u; k++) {
        let overlap = dot(a[0], a[1]);
        let gap = dot(a[1], a[1]) - dot(a[0], a[0]);
        let tangent = select(2.0, -2.0, gap < 0.0) * overlap / max(abs(gap) + length(vec2f(gap, 2.0 * overlap)), 1e-20);
        let c = inverseSqrt(1.0 + tangent * tangent);
        let s = tangent * c;
        // The columns also move up one place, so that the next pair is again the first two.
        a = mat3x3f(s * a[0] + c * a[1], a[2], c * a[0] - s * a[1]);
        v = mat3x3f(s * v[0] + c * v[1], v[2], c * v[0] - s * v[1]);
    }
    for (var k = 0u; k < 2u; k++) {
        if dot(a[2], a[2]) > min(dot(a[0], a[0]), dot(a[1], a[1])) {
            a = mat3x3f(a[1], a[2], a[0]);
            v = mat3x3f(v[1], v[2], v[0]);
        }
    }
    if dot(a[1], a[1]) > dot(a[0], a[0]) {
        a = mat3x3f(a[1], a[0], a[2]);
        v = mat3x3f(v[1], v[0], v[2]);
    }
    let first = direction_or(a[0], v[0]);
    let across = reject(a[1], first);
    let second =
        select(perpendicular(first), direction_or(across, first), dot(across, across) > 1e-10 * dot(a[0], a[0]) + TINY);
    return mat3x3f(first, second, cross(first, second)) * transpose(mat3x3f(v[0], v[1], cross(v[0], v[1])));
}

fn nearest_rotation(m: mat3x3f) -> mat3x3f {
    // Newton's iteration is far cheaper, and three rounds are exact while every stretch is from 0.7 to 1.2.
    if squared_norm(transpose(m) * m - IDENTITY) > 0.25 || determinant(m) < 0.0 {
        return rotation_by_sweeps(m);
    }
    return toward_rotation(toward_rotation(toward_rotation(m)));
}

fn toward_rotation(m: mat3x3f) -> mat3x3f {
    let inverse = cofactors(m);
    return m * 0.5 + inverse * (0.5 / dot(m[0], inverse[0]));
}
