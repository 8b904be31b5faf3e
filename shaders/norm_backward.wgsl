// Sets d_in to the gradient of a norm's input, or with accumulate adds that.
// An item is a row, and takes a workgroup.

// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, rows_per_chunk: u32, gain_stride: u32, has_d_normalised: u32,
    centred: u32, accumulate: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> d_in: array<f32>;
@group(0) @binding(2) var<storage, read> d_out: array<f32>;
@group(0) @binding(3) var<storage, read> d_normalised: array<f32>;
@group(0) @binding(4) var<storage, read> normalised: array<f32>;
@group(0) @binding(5) var<storage, read> inverses: array<f32>;
@group(0) @binding(6) var<storage, read> gain: array<f32>;

fn normalised_gradient(row: u32, i: u32) -> f32 {
    var d = d_out[row * p.cols + i] * gain[(row / p.rows_per_chunk) * p.gain_stride + i];
    if p.has_d_normalised != 0u { d += d_normalised[row * p.cols + i]; }
    return d;
}

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = row * p.cols;
    var sum = 0.0;
    var along = 0.0;
    for (var i = thread; i < p.cols; i += SIZE) {
        let d = normalised_gradient(row, i);
        sum += d;
        along += d * normalised[at + i];
    }
    sum = select(0.0, sum_all(thread, sum) / f32(p.cols), p.centred != 0u);
    along = sum_all(thread, along) / f32(p.cols);
    for (var i = thread; i < p.cols; i += SIZE) {
        let d = inverses[row] * (normalised_gradient(row, i) - sum - along * normalised[at + i]);
        d_in[at + i] = d + select(0.0, d_in[at + i], p.accumulate != 0u);
    }
}
