// Multiplies by Fastfood's random signs B, for each tensor of a stack. The forward pass
// sets a period of short from θ, with zeros beyond dim. The backward pass adds all the
// tensors' periods to θ's gradient. An item is a coordinate.

// include random.wgsl

struct Params {
    first: u32, count: u32,
    tensors: u32, period: u32, dim: u32, theta_at: u32, theta_stride: u32,
    key_at: u32, key_stride: u32, backward: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> short: array<f32>;
@group(0) @binding(2) var<storage, read_write> theta: array<f32>;
@group(0) @binding(3) var<storage, read> keys: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let theta_at = id.y * p.theta_stride + p.theta_at + i;
    var value = 0.0;
    if i < p.dim { value = theta[theta_at]; }
    for (var tensor = 0u; tensor < p.tensors; tensor++) {
        let factor = sign_of(word(id.y * p.key_stride + p.key_at + tensor * KEY_WORDS, i / 32u) >> (i % 32u));
        let at = (id.y * p.tensors + tensor) * p.period + i;
        if p.backward != 0u { value += factor * short[at]; } else { short[at] = factor * value; }
    }
    if p.backward != 0u && i < p.dim { theta[theta_at] = value; }
}
