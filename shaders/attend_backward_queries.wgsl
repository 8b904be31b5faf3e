// Takes the gradient of attention's output to that of its queries, and completes the
// statistics for attend_backward_keys.wgsl. The z of a workgroup's id is the head.

// include attention_tile.wgsl

@group(0) @binding(6) var<storage, read_write> d_queries: array<f32>;
@group(0) @binding(7) var<storage, read_write> statistics: array<Statistics>;
@group(0) @binding(8) var<storage, read> outputs: array<f32>;

fn store(matrix: u32, at: u32, value: f32) { d_queries[at] = value; }

fn term_of_d_mean(at: u32) -> f32 { return d_out[at] * outputs[at]; }

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    let first = begin(group);
    let own = own_tokens();
    let at = vec4u(row_of(own.x), row_of(own.y), row_of(own.z), row_of(own.w)) * p.heads + group.z;
    let log_total = vec4f(statistics[at.x].log_total, statistics[at.y].log_total, statistics[at.z].log_total, statistics[at.w].log_total);
    var d_mean = vec4f();
    // Direct3D's FXC refuses the barrier after this loop unless all threads go round it equally often.
    for (var first_of_eight = 0u; first_of_eight < p.width; first_of_eight += 8u) {
        let channel = first_of_eight + thread % 8u;
        let i = at * p.width + channel;
        if channel < p.width { d_mean += vec4f(term_of_d_mean(i.x), term_of_d_mean(i.y), term_of_d_mean(i.z), term_of_d_mean(i.w)); }
    }
    d_mean = across(d_mean, false);
    let i = thread % 8u;
    if first_channel == 0u && i < 4u && own[i] < p.tokens { statistics[at[i]].d_mean = d_mean[i]; }

    var sums = mat4x4f();
    for (var other = 0u; other <= first; other += SIDE) {
        let s = scores_of_queries(group.z, other);
        let d = inner_products(OUTPUT, VALUE, group.z, other);
        let d_scores = mat4x4f(
            exp(s[0] - log_total) * (d[0] - d_mean), exp(s[1] - log_total) * (d[1] - d_mean),
            exp(s[2] - log_total) * (d[2] - d_mean), exp(s[3] - log_total) * (d[3] - d_mean),
        );
        sums = add_weighted(sums, d_scores, KEY, group.z, other);
    }
    store_block(QUERY, group.z, sums * p.scale);
}
