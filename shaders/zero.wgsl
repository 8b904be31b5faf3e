// Sets each chunk's dst to zeros. An item is an element.

struct Params {
    first: u32, count: u32,
    dst_stride: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < p.count { dst[id.y * p.dst_stride + id.x] = 0.0; }
}
