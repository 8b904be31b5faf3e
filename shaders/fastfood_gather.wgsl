// The first pass of the outer transform in Fastfood's H·G·Π·H·B·θ. It computes its input
// from short, which holds one period of H·B·θ.

// include fastfood.wgsl

@group(0) @binding(3) var<storage, read_write> y: array<f32>;
@group(0) @binding(4) var<storage, read> short: array<f32>;

fn load(i: u32) -> f32 { return gaussian(i) * short[tensor * p.period + permute(i)]; }

fn store(i: u32, value: f32) {
    if i >= p.low && i < p.high { y[tensor * p.pitch + i - p.low] = value; }
}

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    begin(id);
    transform(id.x, thread);
}
