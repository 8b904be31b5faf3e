// Attention for the newest token of each chunk, in decoding. It also adds that token's
// key and value to the cache. The z of a workgroup's id is the head. It takes SIZE tokens
// at a time, and rescales the softmax whenever they bring a greater score.
//
// For each chunk and head of keys, the cache has the keys with a row for each channel,
// and then the values with a row for each token. So neighbouring threads always read
// neighbouring floats. The newest key and value are not read from it, since another
// thread may be writing them.

// include attention.wgsl

@group(0) @binding(5) var<storage, read> positions: array<u32>;
@group(0) @binding(6) var<storage, read_write> dst: array<f32>;
@group(0) @binding(7) var<storage, read_write> cache: array<f32>;

// These hold SIZE channels, and the scores of SIZE tokens.
var<workgroup> query: array<f32, SIZE>;
var<workgroup> newest_key: array<f32, SIZE>;
var<workgroup> scores: array<f32, SIZE>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let chunk = id.y;
    let head = id.z;
    let position = positions[chunk];
    let keys_at = (chunk * p.heads + head) / p.group * 2u * p.tokens * p.width;
    let values_at = keys_at + p.tokens * p.width;
    let dst_at = start(OUTPUT, head, chunk);

    var peak = MASKED;
    var total = 0.0;
    for (var first = 0u; first <= position; first += SIZE) {
        // Each thread scores one token.
        let token = first + thread;
        var score = 0.0;
        for (var low = 0u; low < p.width; low += SIZE) {
            if low + thread < p.width {
                query[thread] = p.scale * input(QUERY, head, chunk, position, low + thread);
                newest_key[thread] = input(KEY, head, chunk, position, low + thread);
            }
            workgroupBarrier();
            if token <= position {
                for (var i = 0u; i < min(SIZE, p.width - low); i++) {
                    var key = newest_key[i];
                    if token < position { key = cache[keys_at + (low + i) * p.tokens + token]; }
                    score += query[i] * key;
                }
            }
            workgroupBarrier();
        }
        scores[thread] = score;
        workgroupBarrier();

        let cached = min(SIZE, position - first);
        let old_peak = peak;
        for (var i = 0u; i < min(SIZE, cached + 1u); i++) { peak = max(peak, scores[i]); }
        let rescale = exp(old_peak - peak);
        let earlier_total = total * rescale;

        // Each thread sums channels of its own, which wait in dst for the next tokens.
        for (var low = 0u; low < p.width; low += SIZE) {
            let channel = low + thread;
            if channel < p.width {
                total = earlier_total;
                var sum = 0.0;
                if first > 0u { sum = dst[dst_at + channel] * rescale; }
                for (var i = 0u; i < cached; i++) {
                    let weight = exp(scores[i] - peak);
                    total += weight;
                    sum += weight * cache[values_at + (first + i) * p.width + channel];
                }
                if cached < SIZE { // The newest token comes next, and ends the sum.
                    let weight = exp(scores[cached] - peak);
                    let value = input(VALUE, head, chunk, position, channel);
                    sum = (sum + weight * value) / (total + weight);
                    if head % p.group == 0u {
                        cache[keys_at + channel * p.tokens + position] = input(KEY, head, chunk, position, channel);
                        cache[values_at + position * p.width + channel] = value;
                    }
                }
                dst[dst_at + channel] = sum;
            }
        }
    }
}
