// Sets each chunk's copy of a tensor to the base weights plus the first length
// elements of that chunk's y. An item is a weight.

struct Params {
    first: u32, count: u32,
    length: u32, y_stride: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> tuned: array<f32>;
@group(0) @binding(2) var<storage, read> base: array<f32>;
@group(0) @binding(3) var<storage, read> y: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    tuned[id.y * p.length + id.x] = base[id.x] + y[id.y * p.y_stride + id.x];
}
