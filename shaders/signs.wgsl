// Fills each chunk's dst with a keyed random matrix of ±magnitude. The matrix starts at
// row skip, and the rows before it get values that nothing uses. An item is an element.

// include random.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, skip: u32, dst_stride: u32, key_at: u32, key_stride: u32, magnitude: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> keys: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let row = (p.first + id.x) / p.cols - p.skip;
    let col = (p.first + id.x) % p.cols;
    let bits = word(id.y * p.key_stride + p.key_at, row * ((p.cols + 31u) / 32u) + col / 32u);
    dst[id.y * p.dst_stride + id.x] = p.magnitude * sign_of(bits >> (col % 32u));
}
