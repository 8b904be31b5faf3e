// Decides whether the quantised optimiser continues, accepts θ or gives up, and which
// rows of the head it must update. An item is a chunk. This is the first half of
// quantisedSearch.Advance in package backend, and quantised_update is the second.

// include search.wgsl

struct Params {
    first: u32, count: u32,
    rows_per_chunk: u32, margin: f32, max_steps: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> searches: array<Search>;
@group(0) @binding(2) var<storage, read> scores: array<vec4f>;
@group(0) @binding(3) var<storage, read> tokens: array<i32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let chunk = p.first + id.x;
    var search = searches[chunk];
    if search.status != CONTINUE { return; }
    var rows_to_update = 0u;
    var failing = false;
    for (var row = chunk * p.rows_per_chunk; row < (chunk + 1u) * p.rows_per_chunk; row++) {
        if tokens[row] >= 0 && !(scores[row].y >= p.margin) {
            rows_to_update |= u32(scores[row].z) ^ u32(tokens[row]);
            failing = true;
        }
    }
    if search.steps == 0u {
        rows_to_update = 0xfffffu; // The starting θ = 0 is not on the grid, so all 20 possible rows move.
    } else if !failing {
        search.status = ACCEPT;
    } else if search.steps >= p.max_steps {
        search.status = GIVE_UP;
    }
    search.steps += u32(search.status == CONTINUE);
    search.rows_to_update = rows_to_update;
    searches[chunk] = search;
}
