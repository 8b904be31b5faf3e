// Causal softmax of attention scores, in place. An item is a row, and takes a
// workgroup. Each head has a row for each of queries tokens, from position start.

// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    cols: u32, queries: u32, start: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = id.x * p.cols;
    let seen = p.start + (p.first + id.x) % p.queries + 1u;
    var top = LOWEST;
    for (var i = thread; i < seen; i += SIZE) { top = max(top, x[at + i]); }
    top = best_of_all(thread, Best(top, 0u)).score;
    var sum = 0.0;
    for (var i = thread; i < seen; i += SIZE) { sum += exp(x[at + i] - top); }
    sum = sum_all(thread, sum);
    for (var i = thread; i < p.cols; i += SIZE) {
        x[at + i] = select(0.0, exp(min(x[at + i] - top, 0.0)) / sum, i < seen);
    }
}
