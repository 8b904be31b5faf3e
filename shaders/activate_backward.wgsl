// Takes the gradient of activate.wgsl's result to those of x and, if there is one, of
// factor. An item is an element.

// include activation.wgsl

struct Params {
    first: u32, count: u32,
    kind: u32, has_factor: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dx: array<f32>;
@group(0) @binding(2) var<storage, read_write> d_factor: array<f32>;
@group(0) @binding(3) var<storage, read> d_out: array<f32>;
@group(0) @binding(4) var<storage, read> x: array<f32>;
@group(0) @binding(5) var<storage, read> factor: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let f = value_and_slope(x[id.x]);
    var d = d_out[id.x];
    if p.has_factor != 0u {
        d_factor[id.x] = d * f.x;
        d *= factor[id.x];
    }
    dx[id.x] = d * f.y;
}
