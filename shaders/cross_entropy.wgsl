// Computes the cross-entropy of each row of logits against its target token, and
// replaces the row by its gradient. An item is a row, and takes a workgroup.
//
// A row's loss is multiplied by its weight, which is 0 for a row that is not in use.
// Its score holds that loss, the target's lead over the best other token (the
// rival), and the rival's id. Rows of logits lie pitch apart.

// include reduce.wgsl

struct Params {
    first: u32, count: u32,
    vocab: u32, pitch: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> logits: array<f32>;
@group(0) @binding(2) var<storage, read_write> scores: array<vec4f>;
@group(0) @binding(3) var<storage, read> tokens: array<i32>;
@group(0) @binding(4) var<storage, read> loss_weights: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = id.x * p.pitch;
    let token = u32(max(tokens[row], 0));
    let target_logit = logits[at + token];
    var rival = Best(LOWEST, 0u);
    for (var v = thread; v < p.vocab; v += SIZE) {
        if v != token && logits[at + v] > rival.score { rival = Best(logits[at + v], v); }
    }
    rival = best_of_all(thread, rival);
    let max_logit = max(target_logit, rival.score);
    var sum = 0.0;
    for (var v = thread; v < p.vocab; v += SIZE) { sum += exp(logits[at + v] - max_logit); }
    sum = sum_all(thread, sum);
    storageBarrier(); // Every thread must read the target's logit before any overwrites it.
    for (var v = thread; v < p.vocab; v += SIZE) {
        logits[at + v] = loss_weights[row] * (exp(logits[at + v] - max_logit) / sum - f32(v == token));
    }
    if thread == 0u {
        scores[row] = vec4f(loss_weights[row] * (log(sum) + max_logit - target_logit), target_logit - rival.score, f32(rival.index), 0.0);
    }
}
