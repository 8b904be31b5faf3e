// Turns the sums of fastfood_scatter.wgsl back into floats. An item is a sum.

// include peak.wgsl

struct Params {
    first: u32, count: u32,
    tensors: u32, period: u32, peak_units: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> short: array<f32>;
@group(0) @binding(2) var<storage, read> sums: array<i32>;
@group(0) @binding(3) var<storage, read> peaks: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let item = id.y * p.tensors * p.period + p.first + id.x;
    let tensor = item / p.period;
    let at = item + tensor * p.period;
    short[item] = (f32(sums[at]) + 4294967296.0 * f32(sums[at + p.period])) / p.peak_units * peak_of(tensor);
}
