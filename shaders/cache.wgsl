// Copies each chunk's newest key and value to their place among those of its earlier
// tokens. An item is a channel.

struct Params {
    first: u32, count: u32,
    cache_at: u32, cache_stride: u32,
    key_at: u32, key_stride: u32, value_at: u32, value_stride: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> keys: array<f32>;
@group(0) @binding(2) var<storage, read_write> values: array<f32>;
@group(0) @binding(3) var<storage, read> key: array<f32>;
@group(0) @binding(4) var<storage, read> value: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let at = p.cache_at + id.y * p.cache_stride + i;
    keys[at] = key[p.key_at + id.y * p.key_stride + i];
    values[at] = value[p.value_at + id.y * p.value_stride + i];
}
