// LayerNorm if centred is set, and otherwise RMSNorm. normalised is the result before
// the gain and bias. An item is a row, and takes a workgroup.

// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, rows_per_chunk: u32, gain_stride: u32, bias_stride: u32, epsilon: f32,
    centred: u32, has_bias: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> normalised: array<f32>;
@group(0) @binding(2) var<storage, read_write> dst: array<f32>;
@group(0) @binding(3) var<storage, read_write> inverses: array<f32>;
@group(0) @binding(4) var<storage, read> x: array<f32>;
@group(0) @binding(5) var<storage, read> gain: array<f32>;
@group(0) @binding(6) var<storage, read> bias: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = row * p.cols;
    var mean = 0.0;
    if p.centred != 0u {
        var sum = 0.0;
        for (var i = thread; i < p.cols; i += SIZE) { sum += x[at + i]; }
        mean = sum_all(thread, sum) / f32(p.cols);
    }
    var square = 0.0;
    for (var i = thread; i < p.cols; i += SIZE) { square += (x[at + i] - mean) * (x[at + i] - mean); }
    let inverse = 1.0 / sqrt(sum_all(thread, square) / f32(p.cols) + p.epsilon);

    let chunk = row / p.rows_per_chunk;
    for (var i = thread; i < p.cols; i += SIZE) {
        let u = (x[at + i] - mean) * inverse;
        normalised[at + i] = u;
        var y = u * gain[chunk * p.gain_stride + i];
        if p.has_bias != 0u { y += bias[chunk * p.bias_stride + i]; }
        dst[at + i] = y;
    }
    if thread == 0u { inverses[row] = inverse; }
}
