// The middle of Fastfood's H·G·Π·H·B·θ. Given short, which holds one period of
// H·B·θ, it sets y to G·Π·H·B·θ. An item is an element of y.

// include random.wgsl
// include fastfood.wgsl

struct Params {
    first: u32, count: u32,
    length: u32, shift: u32, period: u32, key_at: u32, key_stride: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<storage, read> short: array<f32>;
@group(0) @binding(3) var<storage, read> keys: array<u32>;
@group(0) @binding(4) var<storage, read> gaussians: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let at = id.y * p.key_stride + p.key_at;
    y[id.y * p.length + id.x] = gaussian(at, i) * short[id.y * p.period + (permute(at, i) & (p.period - 1u))];
}
