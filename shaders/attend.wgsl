// Causal attention over whole texts. The z of a workgroup's id is the head. The softmax
// is rescaled whenever a tile brings a greater score.

// include attention_tile.wgsl

@group(0) @binding(6) var<storage, read_write> dst: array<f32>;
@group(0) @binding(7) var<storage, read_write> statistics: array<Statistics>;

fn store(matrix: u32, at: u32, value: f32) { dst[at] = value; }

fn times(block: mat4x4f, x: vec4f) -> mat4x4f { return mat4x4f(block[0] * x, block[1] * x, block[2] * x, block[3] * x); }

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    let first = begin(group);
    var peak = vec4f(MASKED);
    var total = vec4f();
    var sums = mat4x4f();
    for (var other = 0u; other <= first; other += SIDE) {
        let s = scores_of_queries(group.z, other);
        let new_peak = max(peak, across(max(max(s[0], s[1]), max(s[2], s[3])), true));
        let weights = mat4x4f(exp(s[0] - new_peak), exp(s[1] - new_peak), exp(s[2] - new_peak), exp(s[3] - new_peak));
        let rescale = exp(peak - new_peak);
        peak = new_peak;
        total = total * rescale + weights * vec4f(1.0);
        sums = add_weighted(times(sums, rescale), weights, VALUE, group.z, other);
    }
    total = across(total, false);
    store_block(OUTPUT, group.z, times(sums, 1.0 / total));
    let i = thread % 8u;
    if first_channel == 0u && i < 4u && own_tokens()[i] < p.tokens {
        statistics[row_of(own_tokens()[i]) * p.heads + group.z].log_total = (peak + log(total))[i];
    }
}
