// Sets a tensor to its base plus the sparse projection of θ. An item is a weight.

// include random.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, length: u32, key_at: u32, key_stride: u32,
    theta_at: u32, theta_stride: u32, dim: u32, scale: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> tuned: array<f32>;
@group(0) @binding(2) var<storage, read> base: array<f32>;
@group(0) @binding(3) var<storage, read> theta: array<f32>;
@group(0) @binding(4) var<storage, read> keys: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let bits = word(id.y * p.key_stride + p.key_at, i / p.cols);
    let coordinate = theta[id.y * p.theta_stride + p.theta_at + ((bits >> 1u) + i % p.cols) % p.dim];
    tuned[id.y * p.length + id.x] = base[id.x] + p.scale * sign_of(bits) * coordinate;
}
