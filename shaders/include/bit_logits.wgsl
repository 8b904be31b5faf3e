// The head gives a bit logit for each bit of a token's id, and adds it to the logit of
// every token that has the bit set. An id has p.rank bits, which is row most 20. The
// kernel must define bit_logit(row, j), which returns that of bit j.

struct BitLogits { a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f }

fn load_four(row: u32, j: u32) -> vec4f {
    if j >= p.rank { return vec4f(); }
    let bit = j + vec4u(0u, 1u, 2u, 3u);
    let i = min(bit, vec4u(p.rank - 1u));
    return select(vec4f(), vec4f(bit_logit(row, i.x), bit_logit(row, i.y), bit_logit(row, i.z), bit_logit(row, i.w)), bit < vec4u(p.rank));
}

fn load_bit_logits(row: u32) -> BitLogits {
    return BitLogits(load_four(row, 0u), load_four(row, 4u), load_four(row, 8u), load_four(row, 12u), load_four(row, 16u));
}

fn four_bits(id: u32) -> vec4f {
    return vec4f((vec4u(id) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u));
}

// Returns what the bit logits add to the logit of the token with this id.
fn sum_bit_logits(z: BitLogits, id: u32) -> f32 {
    return dot(z.a, four_bits(id)) + dot(z.b, four_bits(id >> 4u)) + dot(z.c, four_bits(id >> 8u))
        + dot(z.d, four_bits(id >> 12u)) + dot(z.e, four_bits(id >> 16u));
}
