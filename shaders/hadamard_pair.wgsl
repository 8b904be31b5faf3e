// One stage of the Walsh-Hadamard transform, between two runs that lie too far apart
// for one binding. An item is an element of each.

struct Params {
    first: u32, count: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let sum = x[id.x] + y[id.x];
    y[id.x] = x[id.x] - y[id.x];
    x[id.x] = sum;
}
