// Fits a collider mesh's boxes. A branch is a subtree of up to BRANCH_LEAVES leaves, which one workgroup fits; one more
// then fits the trunk, which is all that is above them.

const EMPTY = 1e12;

struct Node {
    // At the start of the step and at its end.
    low: mat2x3f,
    high: mat2x3f,
    travel: f32,
}

const NO_NODE = Node(mat2x3f(vec3f(EMPTY), vec3f(EMPTY)), mat2x3f(vec3f(-EMPTY), vec3f(-EMPTY)), 0.0);

fn load_node(at: u32) -> Node {
    return Node(mat2x3f(mesh_point(at), mesh_point(at + 2u)), mat2x3f(mesh_point(at + 1u), mesh_point(at + 3u)),
        mesh_travel(at));
}

fn joined(a: Node, b: Node) -> Node {
    return Node(mat2x3f(min(a.low[0], b.low[0]), min(a.low[1], b.low[1])),
        mat2x3f(max(a.high[0], b.high[0]), max(a.high[1], b.high[1])), max(a.travel, b.travel));
}

fn store_node(at: u32, node: Node) {
    meshes[at] = bitcast<vec4u>(vec4f(node.low[0], node.travel));
    meshes[at + 1u] = bitcast<vec4u>(vec4f(node.high[0], 0.0));
    meshes[at + 2u] = bitcast<vec4u>(vec4f(node.low[1], 0.0));
    meshes[at + 3u] = bitcast<vec4u>(vec4f(node.high[1], 0.0));
}

fn fit_leaf(mesh: u32, shell: vec4u, node: u32) {
    let header = meshes[mesh + MESH_HEADER];
    let first = LEAF_SIZE * (node - shell.y);
    var fitted = NO_NODE;
    for (var index = first; index < min(first + LEAF_SIZE, shell.w); index++) {
        let triangle = meshes[mesh + shell.z + index];
        for (var corner = 0u; corner < 3u; corner++) {
            let at = mesh_vertex_at(mesh, header, triangle[corner]);
            let path = mat2x3f(mesh_point(at), mesh_point(at + 1u));
            fitted = joined(fitted, Node(path, path, distance(path[0], path[1])));
        }
    }
    store_node(mesh_node_at(mesh, shell, node), fitted);
}

fn fit_parent(mesh: u32, shell: vec4u, node: u32) {
    store_node(mesh_node_at(mesh, shell, node),
        joined(load_node(mesh_node_at(mesh, shell, 2u * node)), load_node(mesh_node_at(mesh, shell, 2u * node + 1u))));
}
