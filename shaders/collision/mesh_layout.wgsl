// A collider mesh in `meshes`. Offsets count from the mesh's own start. Host side: src/cook/collider_mesh.rs.
//
// Each shell has a complete binary tree of boxes: node n has the children 2n and 2n + 1, and leaf k holds the triangles
// from LEAF_SIZE * k on. The boxes hold the triangles at both the start and the end of the step.

// Shell count, vertex count, where the vertices are, and how many elements each takes.
const MESH_HEADER = 0u;
// The low corner of the whole, with the farthest that a vertex moves in the step; then the high corner.
const MESH_BOUNDS = 1u;
// For each shell: where its nodes are, its number of leaves, where its triangles are, and their number.
const MESH_SHELLS = 3u;
const LEAF_SIZE = 4u;

// A vertex is its place at the start of the step, at the end, at rest, and then its influences, two to an element.
fn mesh_vertex_at(mesh: u32, header: vec4u, vertex: u32) -> u32 {
    return mesh + header.z + header.w * vertex;
}

fn mesh_point(at: u32) -> vec3f {
    return bitcast<vec3f>(meshes[at].xyz);
}
