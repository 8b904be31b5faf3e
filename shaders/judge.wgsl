// Gives the quantised optimiser's verdict on each chunk. An item is a chunk.

// include search.wgsl

struct Params {
    first: u32, count: u32,
    rows_in_lane: u32, margin: f32, max_steps: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> searches: array<Search>;
@group(0) @binding(2) var<storage, read> scores: array<vec4f>;
@group(0) @binding(3) var<storage, read> tokens: array<i32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let lane = p.first + id.x;
    var search = searches[lane];
    if search.verdict != CONTINUE { return; }
    var unsettled = 0u;
    var failing = false;
    for (var row = lane * p.rows_in_lane; row < (lane + 1u) * p.rows_in_lane; row++) {
        if tokens[row] >= 0 && !(scores[row].y >= p.margin) {
            unsettled |= u32(scores[row].z) ^ u32(tokens[row]);
            failing = true;
        }
    }
    if search.steps == 0.0 {
        unsettled = 0xfffffu; // θ = 0 is not on the grid
    } else if !failing {
        search.verdict = ACCEPT;
    } else if search.steps >= p.max_steps {
        search.verdict = GIVE_UP;
    }
    searches[lane] = Search(search.verdict, search.steps + f32(search.verdict == CONTINUE), f32(unsettled));
}
