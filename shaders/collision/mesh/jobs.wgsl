// The bindings of the kernels that pose collider meshes, which take a row of workgroups for each mesh.
// Host side: src/solver/collision/meshes.rs.

// First two elements for each row: the mesh, its source, where that source is, and its joint count or stride; then its
// number of branches, and the levels above them. The joints follow.
@group(0) @binding(0) var<storage, read> jobs: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> meshes: array<vec4u>;
