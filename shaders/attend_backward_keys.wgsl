// Takes the gradient of attention's output to those of its keys and values. The z of a
// workgroup's id is a head of those, and it sums over the heads of queries that share it.

// include attention_tile.wgsl

@group(0) @binding(6) var<storage, read_write> d_keys: array<f32>;
@group(0) @binding(7) var<storage, read_write> d_values: array<f32>;
@group(0) @binding(8) var<storage, read> statistics: array<Statistics>;

fn store(matrix: u32, at: u32, value: f32) {
    if matrix == KEY { d_keys[at] = value; } else { d_values[at] = value; }
}

// One query's attention to the own tokens, and the gradient of its scores.
struct Attention { weights: vec4f, d_scores: vec4f }

fn attention_of(head: u32, query: u32, products: vec4f, d_weights: vec4f) -> Attention {
    let known = statistics[row_of(query) * p.heads + head];
    let weights = exp(causal(products, vec4u(query), own_tokens()) - known.log_total);
    return Attention(weights, weights * (d_weights - known.d_mean));
}

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    let first = begin(group);
    let first_head = group.z * p.group;
    var key_sums = mat4x4f();
    var value_sums = mat4x4f();
    for (var head = first_head; head < first_head + p.group; head++) {
        for (var other = first; other < p.tokens; other += SIDE) {
            let s = inner_products(KEY, QUERY, head, other);
            let d_weights = inner_products(VALUE, OUTPUT, head, other);
            let query = four_from(other);
            let a = attention_of(head, query.x, s[0], d_weights[0]);
            let b = attention_of(head, query.y, s[1], d_weights[1]);
            let c = attention_of(head, query.z, s[2], d_weights[2]);
            let d = attention_of(head, query.w, s[3], d_weights[3]);
            value_sums = add_weighted(value_sums, mat4x4f(a.weights, b.weights, c.weights, d.weights), OUTPUT, head, other);
            key_sums = add_weighted(key_sums, mat4x4f(a.d_scores, b.d_scores, c.d_scores, d.d_scores), QUERY, head, other);
        }
    }
    store_block(KEY, first_head, key_sums * p.scale);
    store_block(VALUE, first_head, value_sums);
}
