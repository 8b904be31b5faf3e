// Sums each column of a chunk's rows×cols matrix x into dst. An item is a column.

struct Params {
    first: u32, count: u32,
    rows: u32, cols: u32, dst_at: u32, dst_stride: u32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let col = p.first + id.x;
    var sum = 0.0;
    for (var row = 0u; row < p.rows; row++) {
        sum += x[(id.y * p.rows + row) * p.cols + col];
    }
    dst[p.dst_at + id.y * p.dst_stride + col] = p.scale * sum;
}
