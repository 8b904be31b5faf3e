// Attention for the newest token of each chunk, in decoding. It also adds that token's
// key and value to the cache. The z of a workgroup's id is the head.
//
// For each chunk and head of keys, the cache has the keys with a row for each channel,
// and then the values with a row for each token. So neighbouring threads always read
// neighbouring floats.

// include attention.wgsl
// include reduce.wgsl

@group(0) @binding(5) var<storage, read> positions: array<u32>;
@group(0) @binding(6) var<storage, read_write> dst: array<f32>;
@group(0) @binding(7) var<storage, read_write> cache: array<f32>;
@group(0) @binding(8) var<storage, read_write> scores: array<f32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let chunk = id.y;
    let head = id.z;
    let position = positions[chunk];
    let keys_at = (chunk * p.heads + head) / p.group * 2u * p.tokens * p.width;
    let values_at = keys_at + p.tokens * p.width;
    let scores_at = (chunk * p.heads + head) * p.tokens;
    let dst_at = start(OUTPUT, head, chunk);

    // Until the result takes its place, dst holds the rotated query. The newest key and
    // value are not read from the cache, since another workgroup may be writing them.
    var newest = 0.0;
    for (var channel = thread; channel < p.width; channel += SIZE) {
        let query = p.scale * input(QUERY, head, chunk, position, channel);
        let key = input(KEY, head, chunk, position, channel);
        dst[dst_at + channel] = query;
        newest += query * key;
        if head % p.group == 0u {
            cache[keys_at + channel * p.tokens + position] = key;
            cache[values_at + position * p.width + channel] = input(VALUE, head, chunk, position, channel);
        }
    }
    newest = sum_all(thread, newest);
    storageBarrier();

    var peak = newest;
    for (var token = thread; token < position; token += SIZE) {
        var score = 0.0;
        for (var channel = 0u; channel < p.width; channel++) {
            score += dst[dst_at + channel] * cache[keys_at + channel * p.tokens + token];
        }
        scores[scores_at + token] = score;
        peak = max(peak, score);
    }
    peak = best_of_all(thread, Best(peak, 0u)).score;
    storageBarrier();

    for (var channel = thread; channel < p.width; channel += SIZE) {
        var total = exp(newest - peak);
        var sum = total * input(VALUE, head, chunk, position, channel);
        for (var token = 0u; token < position; token++) {
            let weight = exp(scores[scores_at + token] - peak);
            total += weight;
            sum += weight * cache[values_at + token * p.width + channel];
        }
        dst[dst_at + channel] = sum / total;
    }
}
