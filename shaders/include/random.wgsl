// The counter-based generator of docs/format.md. The kernel must bind a buffer named keys.

// include hash.wgsl

// The head has this many words of keys, and so has each tensor.
const KEY_WORDS = 10u;

// Returns word i of the stream whose two keys are at keys[at].
fn word(at: u32, i: u32) -> u32 {
    return hash(keys[at], keys[at + 1u], i);
}

// Returns -1 if the lowest bit is set, and otherwise 1.
fn sign_of(bits: u32) -> f32 {
    return 1.0 - 2.0 * f32(bits & 1u);
}
