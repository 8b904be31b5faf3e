// Looks up a row of a table for each token. An item is an element of the result.
// Rows low to high of the table are bound; other tokens, and -1, are passed over.

struct Params {
    first: u32, count: u32,
    cols: u32, tokens: u32, table_stride: u32, low: i32, high: i32,
    scale: f32, accumulate: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> table: array<f32>;
@group(0) @binding(3) var<storage, read> indices: array<i32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let index = indices[id.y * p.tokens + i / p.cols];
    if index < p.low || index >= p.high { return; }
    let at = id.y * p.tokens * p.cols + i;
    let value = table[id.y * p.table_stride + u32(index - p.low) * p.cols + i % p.cols];
    dst[at] = p.scale * value + select(0.0, dst[at], p.accumulate != 0u);
}
