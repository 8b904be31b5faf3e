// Adds a hash of each word of a result to a checksum, which the host computes again
// from what it reads back. The hash is keyed by the submission's serial number, so
// an earlier submission's results do not pass. An item is a run of words.

// include hash.wgsl

struct Params {
    first: u32, count: u32,
    run: u32, length: u32,
    // The place of this result's first word among all that are read back.
    start: u32,
    // This is added as it is. With no words, it counts a submission that reads nothing back.
    increment: u32,
}

struct Checksum { serial: u32, sum: atomic<u32> }

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> checksum: Checksum;
@group(0) @binding(2) var<storage, read> words: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let first_word = (p.first + id.x) * p.run;
    var sum = p.increment;
    for (var i = 0u; i < min(p.run, p.length - first_word); i++) {
        sum += hash(checksum.serial, words[id.x * p.run + i], p.start + first_word + i);
    }
    atomicAdd(&checksum.sum, sum);
}
