// Working values in workgroup memory, and the colours of one tile solved between barriers.
// Host side: src/cook/layout/packing.rs.

var<workgroup> tile_work: array<vec4f, CAPACITY>;
// Where each particle began the substep, if there is room: exactly, or else as the nearest point of a grid. The working
// value then has the rest of the way added to it.
var<workgroup> tile_starts: array<vec3f, 1u + u32(CACHES_STARTS) * (CAPACITY - 1u)>;
var<workgroup> tile_cells: array<u32, 1u + u32(CACHES_CELLS) * (CAPACITY - 1u)>;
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

const CELL_UNITS = vec3u(1u << 20u, 1u << 10u, 1u);

// A power of two, so that the grid's points are exact. It has 1,024 each way, which reach past twice the cloth's size:
// as far as the first particle may stray from the origin, and the others from that one.
fn cell_size() -> f32 {
    return bitcast<f32>(bitcast<u32>(cloth.size) & 0x7f800000u) * (1.0 / 128.0);
}

fn cell_of(position: vec3f) -> vec3f {
    return clamp(round(position / cell_size()), vec3f(-512.0), vec3f(511.0));
}

fn residue(position: vec3f) -> vec4f {
    return select(vec4f(0.0), vec4f(fenced(position - cell_of(position) * cell_size()), 0.0), CACHES_CELLS);
}

fn move_of(particle: u32) -> vec3f {
    return (load_work(particle) - residue(position_of(particle))).xyz;
}

fn keep_start(local: u32, position: vec3f) {
    if CACHES_STARTS {
        tile_starts[local] = position;
    } else if CACHES_CELLS {
        tile_cells[local] = dot(vec3u(cell_of(position) + 512.0), CELL_UNITS);
    }
}

// The point that the working value is measured from, but for an offset that all particles share.
fn start_in(local: u32) -> vec3f {
    if CACHES_STARTS {
        return tile_starts[local];
    }
    if CACHES_CELLS {
        return vec3f(vec3u(tile_cells[local]) & (CELL_UNITS * 1023u)) * (cell_size() * (1.0 / vec3f(CELL_UNITS)));
    }
    return position_of(particle_in(local));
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

// Or in a recall, adds its carried force to the prediction.
fn solve_constraint(number: u32, family: u32, iteration: u32, is_recall: bool) {
    let entry = topology[constraint_at(number)];
    if is_recall && ELEMENTS {
        recall_element(corners_in(entry), family, number);
    } else if is_recall {
        recall_link(ends_in(entry), number);
    } else if ELEMENTS {
        solve_element(corners_in(entry), family, constraint_at(number) + 1u, number, iteration);
    } else {
        solve_link(ends_in(entry), family, entry.x >> 24u, entry.y, number);
    }
}

fn solve_colours(layout_at: u32, colours: vec2u, lane: u32, iteration: u32, is_recall: bool) {
    for (var k = 0u; k < colours.y; k++) {
        let colour = topology[layout_at + colours.x + k];
        let count = colour.y & COUNT_MASK;
        // Each constraint of a colour has two particles or more to itself.
        if 2u * THREADS >= CAPACITY {
            if lane < count {
                solve_constraint(colour.x + lane, colour.y >> 30u, iteration, is_recall);
            }
        } else {
            for (var index = lane; index < count; index += THREADS) {
                solve_constraint(colour.x + index, colour.y >> 30u, iteration, is_recall);
            }
        }
        workgroupBarrier();
    }
}
