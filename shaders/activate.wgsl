// Sets dst to the activation of x, times factor if there is one. An item is an element.

// include activation.wgsl

struct Params {
    first: u32, count: u32,
    kind: u32, has_factor: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<f32>;
@group(0) @binding(3) var<storage, read> factor: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    var y = value_and_slope(x[id.x]).x;
    if p.has_factor != 0u { y *= factor[id.x]; }
    dst[id.x] = y;
}
