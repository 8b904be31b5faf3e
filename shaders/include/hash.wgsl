// MurmurHash3's 32-bit finaliser.
fn mix_bits(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x85ebca6bu;
    x = (x ^ (x >> 13u)) * 0xc2b2ae35u;
    return x ^ (x >> 16u);
}

// The same as subspace.Stream{key0, key1}.Word(i) in Go.
fn hash(key0: u32, key1: u32, i: u32) -> u32 {
    return mix_bits(mix_bits(i + key0) ^ key1);
}
