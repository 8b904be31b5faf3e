// The Gaussian factors G and the permutation Π of one tensor's Fastfood transform,
// computed where they are needed. From keys[at] on come two keys for the signs, two for
// the Gaussians, a multiplier and an addend for each of Π's three rounds, and the
// multipliers' inverses.

fn gaussian(at: u32, i: u32) -> f32 {
    return gaussians[word(at + 2u, i) >> 20u];
}

fn permute(at: u32, i: u32) -> u32 {
    var x = i;
    for (var r = 0u; r < 3u; r++) {
        x = (x * keys[at + 4u + 2u * r] + keys[at + 5u + 2u * r]) & (p.length - 1u);
        x ^= x >> p.shift;
    }
    return x;
}

// The shift is more than half of the bits, so x ^= x >> shift is its own inverse.
fn unpermute(at: u32, i: u32) -> u32 {
    var x = i;
    for (var r = 3u; r > 0u; r--) {
        x ^= x >> p.shift;
        x = ((x - keys[at + 3u + 2u * r]) * keys[at + 9u + r]) & (p.length - 1u);
    }
    return x;
}
