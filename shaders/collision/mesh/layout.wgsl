// A collider mesh in `meshes`. Offsets count from the mesh's own start. Host side: src/cook/collider_mesh.rs.
//
// Each shell has a complete binary tree of boxes: node n has the children 2n and 2n + 1, and leaf k holds the triangles
// from LEAF_SIZE * k on. In place of node 0 it says how many OPEN_SHELL_DEPTHs its inside reaches beyond its box, and
// whether it is convex in every pose.

// Shell count, vertex count, where the vertices are, and how many elements each takes.
const MESH_HEADER = 0u;
// The low corner of the whole in the step, with the farthest that a vertex moves; then the high corner.
const MESH_BOUNDS = 1u;
// For each shell: where its nodes are, its number of leaves, where its triangles are, and their number. After the
// shells, for each branch: its shell and its node.
const MESH_SHELLS = 3u;

// A vertex is its place at the start of the step, at the end, at rest, and then its influences, two to an element.
// Beside its place at rest is where its morph targets are, or 0. Each is an offset, with its number and how many follow.
fn mesh_vertex_at(mesh: u32, header: vec4u, vertex: u32) -> u32 {
    return mesh + header.z + header.w * vertex;
}

// A triangle is its three vertices, with bits for those of its corners, then of the sides facing them, that are on a
// rim; and then where the triangles across those sides are.
fn mesh_triangle_at(mesh: u32, shell: vec4u, index: u32) -> u32 {
    return mesh + shell.z + 2u * index;
}

// A node is its box at the start of the step, and then at the end.
fn mesh_node_at(mesh: u32, shell: vec4u, node: u32) -> u32 {
    return mesh + shell.x + 2u * node;
}

fn mesh_point(at: u32) -> vec3f {
    return bitcast<vec3f>(meshes[at].xyz);
}

// Boxes are six halves, so they are measured from the first vertex.
fn box_origin(mesh: u32) -> vec3f {
    return mesh_point(mesh_vertex_at(mesh, meshes[mesh + MESH_HEADER], 0u));
}

// The low corner and the high.
fn mesh_box(at: u32) -> mat2x3f {
    let words = meshes[at];
    let spans = mat3x2f(unpack_halves(words.x), unpack_halves(words.y), unpack_halves(words.z));
    return transpose(spans);
}

// Of a node or the bounds: the farthest that one of its vertices moves in the step.
fn mesh_travel(at: u32) -> f32 {
    return bitcast<f32>(meshes[at].w);
}
