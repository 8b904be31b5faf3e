// Takes the gradient of attention weights to their scores, in place. An item is a
// row, and takes a workgroup.

// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> grad: array<f32>;
@group(0) @binding(2) var<storage, read> weights: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = id.x * p.cols;
    var weighted_sum = 0.0;
    for (var i = thread; i < p.cols; i += SIZE) { weighted_sum += grad[at + i] * weights[at + i]; }
    weighted_sum = sum_all(thread, weighted_sum);
    for (var i = thread; i < p.cols; i += SIZE) { grad[at + i] = (grad[at + i] - weighted_sum) * weights[at + i]; }
}
