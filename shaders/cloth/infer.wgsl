// A neural garment's network, one workgroup a cloth: the dynamic encoder for each tick, then the static encoder and the
// decoder. Host side: src/cook/neural/network.rs.

// The layers, in the order of their table.
const STATIC = 0u;
const JOINT = 2u;
const DYNAMIC = 4u;
const GRU_INPUT = 6u;
const GRU_STATE = 7u;
const DECODER = 8u;

// Three runs of activations.
const FIRST = 0u;
const SECOND = MAX_WIDTH;
const HIDDEN = 2u * MAX_WIDTH;
var<workgroup> values: array<f32, 3u * MAX_WIDTH>;

// Where its weights are, its pairs of inputs, and its outputs.
fn layer_of(number: u32) -> vec3u {
    return two_pairs(cloth.network.weights_at + LAYER_TABLE + 2u * number).xyz;
}

fn neuron(layer: vec3u, source: u32, column: u32) -> f32 {
    let at = cloth.network.weights_at + layer.x + column;
    var sum = bitcast<f32>(topology[at + layer.y * layer.z].x);
    for (var k = 0u; k < layer.y; k++) {
        sum += dot(bitcast<vec2f>(topology[at + k * layer.z]),
            vec2f(values[source + 2u * k], values[source + 2u * k + 1u]));
    }
    return sum;
}

// The same layer on each of `count` runs of inputs.
fn dense(number: u32, source: u32, destination: u32, count: u32, lane: u32) {
    let layer = layer_of(number);
    for (var item = lane; item < count * layer.z; item += THREADS) {
        values[destination + item] = max(neuron(layer, source + item / layer.z * 2u * layer.y, item % layer.z), 0.0);
    }
    workgroupBarrier();
}

// The host sends a run of descriptors for the pose and the shape, and then one for each tick.
fn load_descriptors(offset: u32, length: u32, lane: u32) {
    for (var item = lane; item < length; item += THREADS) {
        values[FIRST + item] = bitcast<f32>(inputs[cloth.network.descriptors_at + offset + item / 4u][item % 4u]);
    }
    workgroupBarrier();
}

fn sigmoid(value: f32) -> f32 {
    return 1.0 / (1.0 + exp(-clamp(value, -30.0, 30.0)));
}

// A gated recurrent unit, from the first run to the hidden one.
fn recur(width: u32, lane: u32) {
    let fed = layer_of(GRU_INPUT);
    let kept = layer_of(GRU_STATE);
    for (var unit = lane; unit < width; unit += THREADS) {
        let keep = sigmoid(neuron(fed, FIRST, unit) + neuron(kept, HIDDEN, unit));
        let recall = sigmoid(neuron(fed, FIRST, width + unit) + neuron(kept, HIDDEN, width + unit));
        let fresh = tanh(clamp(neuron(fed, FIRST, 2u * width + unit) + recall * neuron(kept, HIDDEN, 2u * width + unit),
            -15.0, 15.0));
        let before = values[HIDDEN + unit];
        values[SECOND + unit] = mix(fresh, before, keep);
        state[unit_at(unit)] = bitcast<vec4u>(vec4f(values[SECOND + unit], before, 0.0, 0.0));
    }
    workgroupBarrier();
    for (var unit = lane; unit < width; unit += THREADS) {
        values[HIDDEN + unit] = values[SECOND + unit];
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(group);
    if (cloths[slot].flags & INFERS) == 0u {
        return;
    }
    enter(slot);
    let joints = topology[cloth.network.weights_at].x;
    let width = layer_of(DECODER).z;
    for (var unit = lane; unit < width; unit += THREADS) {
        if has(NEW_NETWORK) {
            state[unit_at(unit)] = vec4u(0u);
        }
        values[HIDDEN + unit] = bitcast<f32>(state[unit_at(unit)].x);
    }
    let pose_size = 2u * layer_of(STATIC).y;
    let tick_size = DESCRIPTOR_SIZE * joints;
    for (var tick = 0u; tick < cloths[slot].ticks; tick++) {
        load_descriptors((pose_size + 3u) / 4u + tick * ((tick_size + 3u) / 4u), tick_size, lane);
        dense(JOINT, FIRST, SECOND, joints, lane);
        dense(JOINT + 1u, SECOND, FIRST, joints, lane);
        dense(DYNAMIC, FIRST, SECOND, 1u, lane);
        dense(DYNAMIC + 1u, SECOND, FIRST, 1u, lane);
        recur(width, lane);
    }
    load_descriptors(0u, pose_size, lane);
    dense(STATIC, FIRST, SECOND, 1u, lane);
    dense(STATIC + 1u, SECOND, FIRST, 1u, lane);
    for (var unit = lane; unit < width; unit += THREADS) {
        // A step seldom ends on a tick, so the dynamic code is carried on as it was going.
        let codes = bitcast<vec4f>(state[unit_at(unit)]);
        values[FIRST + unit] += cloth.network.motion_scale * (codes.x + (codes.x - codes.y) * cloth.since_tick);
    }
    workgroupBarrier();
    dense(DECODER, FIRST, SECOND, 1u, lane);
    dense(DECODER + 1u, SECOND, FIRST, 1u, lane);
    let last = layer_of(DECODER + 2u);
    for (var unit = lane; unit < last.z; unit += THREADS) {
        state[unit_at(unit)].z = bitcast<u32>(neuron(last, FIRST, unit));
    }
}
