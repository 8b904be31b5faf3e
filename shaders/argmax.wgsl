// Finds the token with the greatest logit, once the head's bit logits are added. An
// item is a row, and takes a workgroup.

// include reduce.wgsl
// include bit_logits.wgsl

struct Params {
    first: u32, count: u32,
    vocab: u32, pitch: u32, rank: u32, bit_logits_at: u32, bit_logits_stride: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> predictions: array<f32>;
@group(0) @binding(2) var<storage, read> logits: array<f32>;
@group(0) @binding(3) var<storage, read> bit_logits: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let z = load_bit_logits(p.bit_logits_at + row * p.bit_logits_stride);
    var best = Best(LOWEST, 0u);
    for (var v = thread; v < p.vocab; v += SIZE) {
        let score = logits[id.x * p.pitch + v] + sum_bit_logits(z, v);
        if score > best.score { best = Best(score, v); }
    }
    best = best_of_all(thread, best);
    if thread == 0u { predictions[row] = f32(best.index); }
}
