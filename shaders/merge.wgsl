// One round of a stable merge sort of each chunk's coordinates. It joins sorted runs of
// p.run indices in pairs: each index finds its place by bisecting the other run of its
// pair. The first round, with runs of 1, needs no input. An item is an index.

struct Params {
    first: u32, count: u32,
    dim: u32, run: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> merged: array<u32>;
@group(0) @binding(2) var<storage, read> runs: array<u32>;
@group(0) @binding(3) var<storage, read> theta: array<u32>;

fn index_at(chunk_at: u32, i: u32) -> u32 { return select(runs[chunk_at + i], i, p.run == 1u); }

// Returns a number that orders coordinates as their values do, and NaNs too.
fn key(at: u32) -> u32 {
    let bits = theta[at];
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let at = id.y * p.dim;
    let index = index_at(at, i);
    let own = key(at + index);
    let is_second = (i & p.run) != 0u;
    let other = min((i ^ p.run) & ~(p.run - 1u), p.dim);
    var low = other;
    var high = min(other + p.run, p.dim);
    while low < high {
        let middle = (low + high) / 2u;
        let theirs = key(at + index_at(at, middle));
        if theirs < own || (theirs == own && is_second) { low = middle + 1u; } else { high = middle; }
    }
    merged[at + (i & ~p.run) + low - other] = index;
}
