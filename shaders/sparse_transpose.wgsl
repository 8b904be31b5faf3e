// The transpose of sparse: sums a tensor's gradient onto each coordinate of θ. So that
// many threads share the work, each rows_in_part rows have a partial sum of their own,
// which column_sum then adds up. An item is a coordinate of a partial sum. Only rows
// low to high of the gradient are bound, and later ranges add to the sums.

// include random.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, length: u32, key_at: u32, key_stride: u32,
    dim: u32, parts: u32, rows_in_part: u32, low: u32, high: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<storage, read> grad: array<f32>;
@group(0) @binding(3) var<storage, read> keys: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let part = (p.first + id.x) / p.dim;
    let coordinate = (p.first + id.x) % p.dim;
    var sum = 0.0;
    for (var row = max(part * p.rows_in_part, p.low); row < min((part + 1u) * p.rows_in_part, p.high); row++) {
        let bits = word(id.y * p.key_stride + p.key_at, row);
        for (var col = (coordinate + p.dim - (bits >> 1u) % p.dim) % p.dim; col < p.cols; col += p.dim) {
            sum += sign_of(bits) * grad[id.y * p.length + (row - p.low) * p.cols + col];
        }
    }
    let at = (id.y * p.parts + part) * p.dim + coordinate;
    sums[at] = sum + select(0.0, sums[at], p.low > 0u);
}
