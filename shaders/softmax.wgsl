// Causal softmax of attention scores, in place. An item is a row, and takes a workgroup.
// Each attention head has p.queries rows, for the tokens from position p.start on.

// LOWEST, Best, best_of_all and sum_all come from the file below.
// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, queries: u32, start: u32, // cols is the length of a row
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = id.x * p.cols;
    let visible = p.start + (p.first + id.x) % p.queries + 1u;
    var max_score = LOWEST;
    for (var i = thread; i < visible; i += SIZE) { max_score = max(max_score, x[at + i]); }
    max_score = best_of_all(thread, Best(max_score, 0u)).score;
    var sum = 0.0;
    for (var i = thread; i < visible; i += SIZE) { sum += exp(x[at + i] - max_score); }
    sum = sum_all(thread, sum);
    for (var i = thread; i < p.cols; i += SIZE) {
        x[at + i] = select(0.0, exp(min(x[at + i] - max_score, 0.0)) / sum, i < visible);
    }
}
