// Looks up a row of a table for each token, or takes the rows in order if indexed is not
// set. If dim is not 0, it applies the sparse projection to them. An item is an element
// of the result. Rows low to high of the table are bound; others, and -1, are passed over.

// include sparse.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, tokens: u32, table_stride: u32, low: i32, high: i32, indexed: u32,
    factor: f32, accumulate: u32,
    places_at: u32, places_stride: u32, theta_at: u32, theta_stride: u32, dim: u32, scale: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> table: array<f32>;
@group(0) @binding(3) var<storage, read> indices: array<i32>;
@group(0) @binding(4) var<storage, read> places: array<u32>;
@group(0) @binding(5) var<storage, read> theta: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let col = i % p.cols;
    var index = i32(i / p.cols);
    if p.indexed != 0u { index = indices[id.y * p.tokens + i / p.cols]; }
    if index < p.low || index >= p.high { return; }
    var value = table[id.y * p.table_stride + u32(index - p.low) * p.cols + col];
    if p.dim != 0u {
        value += sparse_change(places[id.y * p.places_stride + p.places_at + u32(index)], col, id.y * p.theta_stride + p.theta_at);
    }
    let at = id.y * p.tokens * p.cols + i;
    dst[at] = p.factor * value + select(0.0, dst[at], p.accumulate != 0u);
}
