// The inputs of attention, with the rotary position embedding applied as they are read.
// Each p.group neighbouring heads of queries share one head of keys and values.
//
// The rotation mixes channels that lie half a head apart. These kernels number the
// channels of queries and keys so that each such pair are neighbours.

struct Params {
    // Each input has a row of cols for each token, and starts at column at.
    query_at: u32, query_cols: u32, key_at: u32, key_cols: u32, value_at: u32, value_cols: u32,
    heads: u32, group: u32, width: u32,
    // A chunk has room for this many tokens.
    tokens: u32,
    rotary: u32, scale: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read> queries: array<f32>;
@group(0) @binding(2) var<storage, read> keys: array<f32>;
@group(0) @binding(3) var<storage, read> values: array<f32>;
// angles has a row for each position: the cosines for a head's pairs, and then the sines.
@group(0) @binding(4) var<storage, read> angles: array<f32>;

// These name the matrices. OUTPUT is the layout of the result and of its gradient.
const QUERY = 0u;
const KEY = 1u;
const VALUE = 2u;
const OUTPUT = 3u;

// Stands for a score of -infinity, and leaves room to subtract from it.
const MASKED = -1.0e30;

// Returns where a row of a matrix has the channels that a head of queries uses.
fn start(matrix: u32, head: u32, row: u32) -> u32 {
    var at = (row * p.heads + head) * p.width;
    if matrix == QUERY { at = row * p.query_cols + p.query_at + head * p.width; }
    if matrix == KEY { at = row * p.key_cols + p.key_at + head / p.group * p.width; }
    if matrix == VALUE { at = row * p.value_cols + p.value_at + head / p.group * p.width; }
    return at;
}

fn rotated(matrix: u32) -> bool { return matrix <= KEY && p.rotary != 0u; }

// Turns a pair of channels by its angle at a position, or back if direction is -1.
fn rotate(x: vec2f, pair: u32, position: u32, direction: f32) -> vec2f {
    let at = position * p.width + pair;
    return x * angles[at] + vec2f(-x.y, x.x) * (direction * angles[at + p.width / 2u]);
}

fn stored(matrix: u32, at: u32) -> f32 {
    var x: f32;
    if matrix == QUERY { x = queries[at]; } else if matrix == KEY { x = keys[at]; } else { x = values[at]; }
    return x;
}

// Returns a channel of a query, a key or a value.
fn input(matrix: u32, head: u32, row: u32, position: u32, channel: u32) -> f32 {
    let at = start(matrix, head, row) + select(channel, channel / 2u, rotated(matrix));
    var x = stored(matrix, at);
    if rotated(matrix) {
        let pair = rotate(vec2f(x, stored(matrix, at + p.width / 2u)), channel / 2u, position, 1.0);
        x = select(pair.x, pair.y, channel % 2u == 1u);
    }
    return x;
}
