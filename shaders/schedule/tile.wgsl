// Working values in workgroup memory, and the colours of one tile solved between barriers.
// Host side: src/cook/layout/packing.rs.

var<workgroup> tile_work: array<vec4f, CAPACITY>;
// Where the tile's list of particles is. A resident cloth has none.
var<private> tile_particles_at: u32;

fn load_work(local: u32) -> vec4f {
    return tile_work[local];
}

fn store_work(local: u32, work: vec4f) {
    tile_work[local] = work;
}

fn particle_in(local: u32) -> u32 {
    if RESIDENT {
        return local;
    }
    return word(tile_particles_at, local);
}

// Where the tile's particles are and how many, then the same for its colours. Zero if there is no such tile.
fn tile_header(layout_at: u32, pass_count: u32, pass_index: u32, tile: u32) -> vec4u {
    let tiles = topology[layout_at + pass_index];
    return select(vec4u(0u), two_pairs(layout_at + tiles.x + 2u * tile), pass_index < pass_count && tile < tiles.y);
}

fn solve_link_colours(layout_at: u32, colours: vec2u, lane: u32, iteration: u32) {
    for (var k = 0u; k < colours.y; k++) {
        let colour = topology[layout_at + colours.x + k];
        for (var index = lane; index < (colour.y & COUNT_MASK); index += THREADS) {
            let at = colour.x + index * (1u + ELEMENT_DATA);
            let link = topology[layout_at + at];
            if ELEMENTS {
                let corners = (link.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
                solve_element(corners, colour.y >> 30u, layout_at + at + 1u, at, iteration);
            } else {
                let ends = vec2u(link.x, link.x >> 12u) & vec2u(0xfffu);
                solve_link(ends, colour.y >> 30u, link.x >> 24u, link.y, at, iteration);
            }
        }
        workgroupBarrier();
    }
}

fn solve_triangle_colours(layout_at: u32, colours: vec2u, lane: u32, substep: u32) {
    for (var k = 0u; k < colours.y; k++) {
        let colour = topology[layout_at + colours.x + k];
        for (var at = colour.x + lane; at < colour.x + colour.y; at += THREADS) {
            let triangle = topology[layout_at + at];
            solve_triangle(vec3u(triangle.x & 0xfffu, triangle.x >> 12u, triangle.y), substep);
        }
        workgroupBarrier();
    }
}
