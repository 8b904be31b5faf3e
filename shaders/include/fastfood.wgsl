// What the two passes that join Fastfood's H·G·Π to its H·B·θ have in common. They compute
// the Gaussian factors G and the permutation Π where they are needed. A tensor's keys are
// two for the signs, two for the Gaussians, and a multiplier and an addend for each of
// Π's three rounds. Only its elements from p.low to p.high are bound.

// include random.wgsl
// include hadamard.wgsl

struct Params {
    rows: u32, stride: u32, column_bits: u32, tiles: u32, groups: u32, pitch: u32, tensors: u32,
    low: u32, high: u32, shift: u32, period: u32, key_at: u32, key_stride: u32,
    // fastfood_scatter.wgsl says what this is.
    peak_units: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> gaussians: array<f32>;

// The workgroup's tensor, counted through all chunks, and its keys.
var<private> tensor: u32;
var<private> gaussian_keys: vec2u;
var<private> multipliers: vec3u;
var<private> addends: vec3u;

fn begin(id: vec3u) {
    tensor = id.y * p.tensors + id.z;
    let at = id.y * p.key_stride + p.key_at + id.z * KEY_WORDS;
    gaussian_keys = vec2u(keys[at + 2u], keys[at + 3u]);
    multipliers = vec3u(keys[at + 4u], keys[at + 6u], keys[at + 8u]) | vec3u(1u);
    addends = vec3u(keys[at + 5u], keys[at + 7u], keys[at + 9u]);
}

fn gaussian(i: u32) -> f32 { return gaussians[hash(gaussian_keys.x, gaussian_keys.y, i) >> 20u]; }

fn shuffle(x: u32) -> u32 {
    let kept = x & (p.rows * p.stride - 1u);
    return kept ^ (kept >> p.shift);
}

// Returns Π(i), modulo the period of H·B·θ.
fn permute(i: u32) -> u32 {
    let x = shuffle(i * multipliers.x + addends.x);
    return shuffle(shuffle(x * multipliers.y + addends.y) * multipliers.z + addends.z) & (p.period - 1u);
}
