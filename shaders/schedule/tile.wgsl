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

fn corners_in(entry: vec2u) -> vec4u {
    return (entry.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
}

fn ends_in(entry: vec2u) -> vec2u {
    return vec2u(entry.x, entry.x >> 12u) & vec2u(0xfffu);
}

// Constraints follow the table of passes, one after another.
fn constraint_at(number: u32) -> u32 {
    return cloth.topology.links_at + cloth.topology.link_passes + number * (1u + ELEMENT_DATA);
}

fn solve_link_colours(layout_at: u32, colours: vec2u, lane: u32, iteration: u32) {
    for (var k = 0u; k < colours.y; k++) {
        let colour = topology[layout_at + colours.x + k];
        for (var number = colour.x + lane; number < colour.x + (colour.y & COUNT_MASK); number += THREADS) {
            let entry = topology[constraint_at(number)];
            if ELEMENTS {
                solve_element(corners_in(entry), colour.y >> 30u, constraint_at(number) + 1u, number, iteration);
            } else {
                solve_link(ends_in(entry), colour.y >> 30u, entry.x >> 24u, entry.y, number);
            }
        }
        workgroupBarrier();
    }
}

// Adds every carried force to the prediction.
fn recall_colours(layout_at: u32, colours: vec2u, lane: u32) {
    for (var k = 0u; k < colours.y; k++) {
        let colour = topology[layout_at + colours.x + k];
        for (var number = colour.x + lane; number < colour.x + (colour.y & COUNT_MASK); number += THREADS) {
            let entry = topology[constraint_at(number)];
            if ELEMENTS {
                recall_element(corners_in(entry), colour.y >> 30u, number);
            } else {
                recall_link(ends_in(entry), number);
            }
        }
        workgroupBarrier();
    }
}
