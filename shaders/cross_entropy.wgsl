// Scores each row of logits against its token, and replaces the row by its gradient.
// An item is a row, and takes a workgroup. A row's share of the loss is 0 if its
// token is -1. A score is the loss, the margin and the rival.

// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    vocab: u32, pitch: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> logits: array<f32>;
@group(0) @binding(2) var<storage, read_write> scores: array<vec4f>;
@group(0) @binding(3) var<storage, read> tokens: array<i32>;
@group(0) @binding(4) var<storage, read> shares: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = id.x * p.pitch;
    let token = u32(max(tokens[row], 0));
    let own = logits[at + token];
    var rival = Best(LOWEST, 0u);
    for (var v = thread; v < p.vocab; v += SIZE) {
        if v != token && logits[at + v] > rival.score { rival = Best(logits[at + v], v); }
    }
    rival = best_of_all(thread, rival);
    let top = max(own, rival.score);
    var sum = 0.0;
    for (var v = thread; v < p.vocab; v += SIZE) { sum += exp(logits[at + v] - top); }
    sum = sum_all(thread, sum);
    storageBarrier(); // every thread has read own
    for (var v = thread; v < p.vocab; v += SIZE) {
        logits[at + v] = shares[row] * (exp(logits[at + v] - top) / sum - f32(v == token));
    }
    if thread == 0u {
        scores[row] = vec4f(shares[row] * (log(sum) + top - own), own - rival.score, f32(rival.index), 0.0);
    }
}
