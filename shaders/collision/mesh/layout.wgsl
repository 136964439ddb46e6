// A collider mesh in `meshes`. Offsets count from the mesh's own start. Host side: src/cook/collider_mesh.rs.
//
// Each shell has a complete binary tree of boxes: node n has the children 2n and 2n + 1, and leaf k holds the triangles
// from LEAF_SIZE * k on. In place of node 0 it says whether it is open.

// Shell count, vertex count, where the vertices are, and how many elements each takes.
const MESH_HEADER = 0u;
// The low corner of the whole in the step, with the farthest that a vertex moves; then the high corner.
const MESH_BOUNDS = 1u;
// For each shell: where its nodes are, its number of leaves, where its triangles are, and their number. After the
// shells, for each branch: its shell and its node.
const MESH_SHELLS = 3u;
const LEAF_SIZE = 4u;

// A vertex is its place at the start of the step, at the end, at rest, and then its influences, two to an element.
fn mesh_vertex_at(mesh: u32, header: vec4u, vertex: u32) -> u32 {
    return mesh + header.z + header.w * vertex;
}

// A node is its low and high corners at the start of the step, and then at the end. The first has with it the farthest
// that one of its vertices moves.
fn mesh_node_at(mesh: u32, shell: vec4u, node: u32) -> u32 {
    return mesh + shell.x + 4u * node;
}

fn mesh_point(at: u32) -> vec3f {
    return bitcast<vec3f>(meshes[at].xyz);
}

fn mesh_travel(at: u32) -> f32 {
    return bitcast<f32>(meshes[at].w);
}
