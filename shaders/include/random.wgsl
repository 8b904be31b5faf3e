// The counter-based generator of docs/format.md, keyed from the buffer keys.

fn scramble(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x85ebca6bu;
    x = (x ^ (x >> 13u)) * 0xc2b2ae35u;
    return x ^ (x >> 16u);
}

// Word i of the stream whose two keys are at keys[at].
fn word(at: u32, i: u32) -> u32 {
    return scramble(scramble(i + keys[at]) ^ keys[at + 1u]);
}

// A set lowest bit is -1.
fn sign_of(bits: u32) -> f32 {
    return 1.0 - 2.0 * f32(bits & 1u);
}
