// Copies the first length elements of each chunk's x to dst, and fills the rest of
// that chunk's dst with zeros. An item is an element of dst.

struct Params {
    first: u32, count: u32,
    length: u32, dst_stride: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage, read> x: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    var value = 0.0;
    if p.first + id.x < p.length {
        value = x[id.y * p.length + id.x];
    }
    dst[id.y * p.dst_stride + id.x] = value;
}
