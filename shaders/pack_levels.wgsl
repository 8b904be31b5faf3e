// Packs the levels of each chunk's θ on its grid into words, lowest bit first, so that
// little has to be read back. No level spans two bytes. An item is a word.

// include grid.wgsl

struct Params {
    first: u32, count: u32,
    dim: u32, words: u32, bits: u32, top_level: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> levels: array<u32>;
@group(0) @binding(2) var<storage, read> theta: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let item = p.first + id.x;
    let per_byte = 8u / p.bits;
    let per_word = 4u * per_byte;
    var word = 0u;
    for (var i = 0u; i < min(per_word, p.dim - item * per_word); i++) {
        word |= u32(nearest_level(theta[id.y * p.dim + item * per_word + i])) << (i / per_byte * 8u + i % per_byte * p.bits);
    }
    levels[id.y * p.words + item] = word;
}
