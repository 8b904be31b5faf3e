// The transpose of fastfood_gather. So that many threads share the work, it computes
// several partial sums of one period each, which column_sum then adds up. An item is
// an element of a partial sum, and finds its terms through the inverse of Π. Only
// elements low to high of y are bound, and later ranges add to the sums.

// include random.wgsl
// include fastfood.wgsl

struct Params {
    first: u32, count: u32,
    length: u32, shift: u32, period: u32, key_at: u32, key_stride: u32,
    items: u32, low: u32, high: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<storage, read> y: array<f32>;
@group(0) @binding(3) var<storage, read> keys: array<u32>;
@group(0) @binding(4) var<storage, read> gaussians: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let at = id.y * p.key_stride + p.key_at;
    var sum = 0.0;
    for (var place = p.first + id.x; place < p.length; place += p.items) {
        let i = unpermute(at, place);
        if i >= p.low && i < p.high {
            sum += gaussian(at, i) * y[id.y * p.length + i - p.low];
        }
    }
    let item = id.y * p.items + p.first + id.x;
    sums[item] = sum + select(0.0, sums[item], p.low > 0u);
}
