// Computes the hinge loss of backend.Task for each row of logits, to which it adds
// the head's bit logits. An item is a row, and takes a workgroup. Rows whose target
// token is -1, or whose chunk's search has ended, are skipped.
//
// A row's score holds its loss, the target's lead over the best other token (the
// rival), and the rival's id. Its violator is the token that most violates the
// hinge and so sets the loss, or the target if none does.

// include reduce.wgsl
// include bit_logits.wgsl
// include search.wgsl

struct Params {
    first: u32, count: u32,
    vocab: u32, pitch: u32, rank: u32, rows_per_chunk: u32, hinge: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> scores: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> violators: array<i32>;
@group(0) @binding(3) var<storage, read_write> d_bit_logits: array<f32>;
@group(0) @binding(4) var<storage, read> logits: array<f32>;
@group(0) @binding(5) var<storage, read> bit_logits: array<f32>;
@group(0) @binding(6) var<storage, read> tokens: array<i32>;
@group(0) @binding(7) var<storage, read> searches: array<Search>;

fn bit_logit(row: u32, j: u32) -> f32 { return bit_logits[row * p.rank + j]; }

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = id.x * p.pitch;
    let in_use = tokens[row] >= 0 && searches[row / p.rows_per_chunk].status == CONTINUE;
    let token = u32(max(tokens[row], 0));
    let z = load_bit_logits(row);
    let target_logit = logits[at + token] + sum_bit_logits(z, token);
    var rival = Best(LOWEST, 0u);
    var violator = Best(0.0, token);
    for (var v = thread; in_use && v < p.vocab; v += SIZE) {
        let ahead = logits[at + v] + sum_bit_logits(z, v) - target_logit;
        let loss = ahead + p.hinge * f32(countOneBits(v ^ token));
        if v != token && ahead > rival.score { rival = Best(ahead, v); }
        if v != token && loss > violator.score { violator = Best(loss, v); }
    }
    rival = best_of_all(thread, rival);
    violator = best_of_all(thread, violator);
    if thread < p.rank {
        d_bit_logits[row * p.rank + thread] = f32((violator.index >> thread) & 1u) - f32((token >> thread) & 1u);
    }
    if thread == 0u {
        // If the logits are NaN no rival was found, and the margin must not look like a lead.
        let margin = select(LOWEST, -rival.score, rival.score > LOWEST);
        scores[row] = vec4f(violator.score, margin, f32(rival.index), 0.0);
        violators[row] = select(-1, i32(violator.index), in_use);
    }
}
