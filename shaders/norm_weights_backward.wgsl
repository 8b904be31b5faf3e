// Sets the gradients of a norm's gain and, if it has one, its bias. An item is a column.

struct Params {
    first: u32, count: u32,
    rows: u32, cols: u32, gain_stride: u32, bias_stride: u32, has_bias: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> d_gain: array<f32>;
@group(0) @binding(2) var<storage, read_write> d_bias: array<f32>;
@group(0) @binding(3) var<storage, read> d_out: array<f32>;
@group(0) @binding(4) var<storage, read> normalised: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let col = p.first + id.x;
    var sums = vec2f();
    for (var row = 0u; row < p.rows; row++) {
        let at = (id.y * p.rows + row) * p.cols + col;
        sums += d_out[at] * vec2f(normalised[at], 1.0);
    }
    d_gain[id.y * p.gain_stride + col] = sums.x;
    if p.has_bias != 0u { d_bias[id.y * p.bias_stride + col] = sums.y; }
}
