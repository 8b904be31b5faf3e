// Finds the place of each row of some tensors of one shape: twice the coordinate of θ
// that the row starts at, plus 1 if it subtracts θ. An item is a row.

// include random.wgsl

struct Params {
    first: u32, count: u32,
    rows: u32, places_at: u32, places_stride: u32, key_at: u32, key_stride: u32, dim: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> places: array<u32>;
@group(0) @binding(2) var<storage, read> keys: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let i = p.first + id.x;
    let bits = word(id.y * p.key_stride + p.key_at + i / p.rows * KEY_WORDS, i % p.rows);
    places[id.y * p.places_stride + p.places_at + i] = 2u * ((bits >> 1u) % p.dim) + (bits & 1u);
}
