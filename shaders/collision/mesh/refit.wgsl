// Fits a collider mesh's boxes. A branch is a subtree of up to BRANCH_LEAVES leaves, which one workgroup fits; one more
// then fits the trunk, which is all that is above them.

struct Node {
    // The low corner and the high.
    start: mat2x3f,
    end: mat2x3f,
    travel: f32,
}

const NO_BOX = mat2x3f(vec3f(LARGEST_HALF), vec3f(-LARGEST_HALF));
const NO_NODE = Node(NO_BOX, NO_BOX, 0.0);

fn load_node(at: u32) -> Node {
    return Node(mesh_box(at), mesh_box(at + 1u), mesh_travel(at));
}

fn joined(a: Node, b: Node) -> Node {
    return Node(round_both(a.start, b.start), round_both(a.end, b.end), max(a.travel, b.travel));
}

fn packed_box(box: mat2x3f) -> vec3u {
    let spans = transpose(box);
    return vec3u(pack_halves(spans[0]), pack_halves(spans[1]), pack_halves(spans[2]));
}

fn store_node(at: u32, node: Node) {
    meshes[at] = vec4u(packed_box(node.start), bitcast<u32>(node.travel));
    meshes[at + 1u] = vec4u(packed_box(node.end), 0u);
}

// One that still holds the point once it has been rounded to halves.
fn box_round_point(point: vec3f) -> mat2x3f {
    let margin = 1e-3 * abs(point) + 1e-4;
    let most = vec3f(LARGEST_HALF);
    return mat2x3f(clamp(point - margin, -most, most), clamp(point + margin, -most, most));
}

fn fit_leaf(mesh: u32, shell: vec4u, node: u32) {
    let header = meshes[mesh + MESH_HEADER];
    let origin = box_origin(mesh);
    let first = LEAF_SIZE * (node - shell.y);
    var fitted = NO_NODE;
    for (var index = first; index < min(first + LEAF_SIZE, shell.w); index++) {
        let triangle = meshes[mesh_triangle_at(mesh, shell, index)];
        for (var corner = 0u; corner < 3u; corner++) {
            let at = mesh_vertex_at(mesh, header, triangle[corner]);
            let start = mesh_point(at) - origin;
            let end = mesh_point(at + 1u) - origin;
            fitted = joined(fitted, Node(box_round_point(start), box_round_point(end), distance(start, end)));
        }
    }
    store_node(mesh_node_at(mesh, shell, node), fitted);
}

fn fit_parent(mesh: u32, shell: vec4u, node: u32) {
    store_node(mesh_node_at(mesh, shell, node),
        joined(load_node(mesh_node_at(mesh, shell, 2u * node)), load_node(mesh_node_at(mesh, shell, 2u * node + 1u))));
}
