// The bindings of the kernels that pose collider meshes, which take a row of workgroups for each mesh.
// Host side: src/solver/collision/meshes.rs.

// First two elements for each row: the mesh, its source, where that source is, and its joint count or stride; then its
// number of branches, the levels above them, and where the morph weights are in a pose, or 0. The poses follow.
@group(0) @binding(0) var<storage, read> jobs: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> meshes: array<vec4u>;
