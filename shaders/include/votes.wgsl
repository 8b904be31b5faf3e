// The head's votes on the bits of a token's id, of which there are at most 20.

struct Votes { a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f }

fn four_votes(at: u32, j: u32) -> vec4f {
    var four = vec4f();
    for (var i = 0u; i < 4u && j + i < p.rank; i++) { four[i] = votes[at + j + i]; }
    return four;
}

fn load_votes(at: u32) -> Votes {
    return Votes(four_votes(at, 0u), four_votes(at, 4u), four_votes(at, 8u), four_votes(at, 12u), four_votes(at, 16u));
}

fn four_bits(id: u32) -> vec4f {
    return vec4f((vec4u(id) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u));
}

// What the votes add to a token's logit.
fn tally(z: Votes, id: u32) -> f32 {
    return dot(z.a, four_bits(id)) + dot(z.b, four_bits(id >> 4u)) + dot(z.c, four_bits(id >> 8u))
        + dot(z.d, four_bits(id >> 12u)) + dot(z.e, four_bits(id >> 16u));
}
