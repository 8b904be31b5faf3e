// Multiplies x by Fastfood's random signs B. The forward pass sets dst, with zeros
// beyond dim, and the backward pass adds to dst. An item is an element of dst.

// include random.wgsl

struct Params {
    first: u32, count: u32,
    dim: u32, dst_at: u32, dst_stride: u32, x_at: u32, x_stride: u32,
    key_at: u32, key_stride: u32, backward: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<f32>;
@group(0) @binding(3) var<storage, read> keys: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    var value = 0.0;
    if i < p.dim {
        value = sign_of(word(id.y * p.key_stride + p.key_at, i / 32u) >> (i % 32u)) * x[id.y * p.x_stride + p.x_at + i];
    }
    let at = id.y * p.dst_stride + p.dst_at + i;
    dst[at] = value + select(0.0, dst[at], p.backward != 0u);
}
