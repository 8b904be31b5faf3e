// Ends a step of decoding: finds each chunk's token with the greatest logit, once the
// head's bit logits and any bias are added, and moves the chunk on to its next position.
// An item is a chunk, and takes a workgroup.
//
// A chunk's sequence has its token after each position. That starts as the rest of the
// prompt, and -1 where a prediction is to go.

// include reduce.wgsl
// include bit_logits.wgsl
// include hash.wgsl

struct Params {
    first: u32, count: u32,
    vocab: u32, pitch: u32, rank: u32, capacity: u32, biased: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> sequences: array<i32>;
@group(0) @binding(2) var<storage, read_write> tokens: array<i32>;
@group(0) @binding(3) var<storage, read_write> positions: array<u32>;
@group(0) @binding(4) var<storage, read> logits: array<f32>;
// The bit logits have a part for each position, and a part from the newest hidden state.
@group(0) @binding(5) var<storage, read> offset_parts: array<f32>;
@group(0) @binding(6) var<storage, read> hidden_parts: array<f32>;
// A position's bias is the 32 numbers of subspace.Codes.
@group(0) @binding(7) var<storage, read> biases: array<vec4f>;

fn bit_logit(row: u32, j: u32) -> f32 {
    return offset_parts[row * p.rank + j] + hidden_parts[row / p.capacity * p.rank + j];
}

fn sixteen_biases(at: u32) -> mat4x4f { return mat4x4f(biases[at], biases[at + 1u], biases[at + 2u], biases[at + 3u]); }

// Returns the inner product of 16 numbers with the signs that the low bits of code stand for.
fn signed_sum(x: mat4x4f, code: u32) -> f32 {
    return dot(x[0], 1.0 - 2.0 * four_bits(code)) + dot(x[1], 1.0 - 2.0 * four_bits(code >> 4u))
        + dot(x[2], 1.0 - 2.0 * four_bits(code >> 8u)) + dot(x[3], 1.0 - 2.0 * four_bits(code >> 12u));
}

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let chunk = p.first + id.x;
    let row = chunk * p.capacity + positions[chunk];
    let z = load_bit_logits(row);
    var low = mat4x4f();
    var high = mat4x4f();
    if p.biased != 0u {
        low = sixteen_biases(8u * row);
        high = sixteen_biases(8u * row + 4u);
    }
    var best = Best(LOWEST, 0u);
    for (var v = thread; v < p.vocab; v += SIZE) {
        var score = logits[id.x * p.pitch + v] + sum_bit_logits(z, v);
        if p.biased != 0u {
            let code = hash(0u, 0u, v);
            score += signed_sum(low, code) + signed_sum(high, code >> 16u);
        }
        if score > best.score { best = Best(score, v); }
    }
    best = best_of_all(thread, best);
    storageBarrier(); // Every thread must read the position before it changes.
    if thread == 0u {
        if sequences[row] < 0 { sequences[row] = i32(best.index); }
        tokens[chunk] = sequences[row];
        positions[chunk] += 1u;
    }
}
