// Attention over whole texts, a tile of SIDE×SIDE scores at a time, so that the scores
// are never stored (Dao and others, "FlashAttention", 2022).
//
// A workgroup of 8×8 threads computes SIDE channels of one head, for SIDE tokens: its own.
// It goes through the other tokens a tile at a time. In a thread's 4×4 block, each vector
// runs over four of its own tokens, and belongs to one other token or to one channel.

// include attention.wgsl
// include block.wgsl

@group(0) @binding(5) var<storage, read> d_out: array<f32>;

const SIDE = 32u;
// Eight groups of four, and one spare that keeps a column's writes in different banks.
const PITCH = 9u;
const STAGE = SIDE * PITCH;

// What the backward pass needs to know of a query: the logarithm of its softmax's
// denominator, and the inner product of its output with that output's gradient.
struct Statistics { log_total: f32, d_mean: f32 }

// These hold SIDE terms of a product's two factors.
var<workgroup> left: array<vec4f, STAGE>;
var<workgroup> right: array<vec4f, STAGE>;

var<private> thread: u32;
var<private> chunk: u32;
// The workgroup's first token, and the first channel of its result.
var<private> own_first: u32;
var<private> first_channel: u32;

// Sets those, and returns own_first in a form that a loop with barriers may depend on.
fn begin(group: vec3u) -> u32 {
    let slabs = (p.width + SIDE - 1u) / SIDE;
    let first = group.x / slabs * SIDE;
    chunk = group.y;
    own_first = first;
    first_channel = group.x % slabs * SIDE;
    return first;
}

fn own_tokens() -> vec4u { return own_first + 4u * (thread / 8u) + FOUR; }

// Returns the thread's four of the SIDE other tokens, or channels, from first on.
fn four_from(first: u32) -> vec4u { return first + 4u * (thread % 8u) + FOUR; }

// Returns a token's row. Tokens past the end repeat the last.
fn row_of(token: u32) -> u32 { return chunk * p.tokens + min(token, p.tokens - 1u); }

// Returns an element of an input, or for OUTPUT of the output's gradient. Past the edges it is 0.
fn element(matrix: u32, head: u32, token: u32, channel: u32) -> f32 {
    var x = 0.0;
    if token < p.tokens && channel < p.width {
        if matrix == OUTPUT {
            x = d_out[start(OUTPUT, head, row_of(token)) + channel];
        } else {
            x = input(matrix, head, row_of(token), token, channel);
        }
    }
    return x;
}

fn elements(matrix: u32, head: u32, tokens: vec4u, channels: vec4u) -> vec4f {
    return vec4f(
        element(matrix, head, tokens.x, channels.x), element(matrix, head, tokens.y, channels.y),
        element(matrix, head, tokens.z, channels.z), element(matrix, head, tokens.w, channels.w),
    );
}

fn add_term(sums: mat4x4f, term: u32) -> mat4x4f {
    return add_product(sums, right[term * PITCH + thread % 8u], left[term * PITCH + thread / 8u]);
}

// Adds the product of what the threads have just put in left and right.
fn multiply(block: mat4x4f, terms: u32) -> mat4x4f {
    var sums = block;
    workgroupBarrier();
    for (var term = 0u; term < terms; term += 4u) {
        sums = add_term(add_term(add_term(add_term(sums, term), term + 1u), term + 2u), term + 3u);
    }
    workgroupBarrier();
    return sums;
}

// Returns the inner products of the own tokens in one matrix with a tile of other tokens in another.
fn inner_products(own: u32, other: u32, head: u32, other_first: u32) -> mat4x4f {
    var sums = mat4x4f();
    for (var channel = 0u; channel < p.width; channel += SIDE) {
        for (var i = thread; i < 8u * SIDE; i += SIZE) {
            let at = i % SIDE * PITCH + i / SIDE;
            let tokens = 4u * (i / SIDE) + FOUR;
            left[at] = elements(own, head, own_first + tokens, vec4u(channel + i % SIDE));
            right[at] = elements(other, head, other_first + tokens, vec4u(channel + i % SIDE));
        }
        sums = multiply(sums, min(p.width - channel, SIDE));
    }
    return sums;
}

// Adds the weighted channels of a tile of other tokens to sums.
fn add_weighted(sums: mat4x4f, weights: mat4x4f, matrix: u32, head: u32, other_first: u32) -> mat4x4f {
    let at = four_from(0u) * PITCH + thread / 8u;
    left[at.x] = weights[0];
    left[at.y] = weights[1];
    left[at.z] = weights[2];
    left[at.w] = weights[3];
    for (var token = thread / 8u; token < SIDE; token += 8u) {
        right[token * PITCH + thread % 8u] = elements(matrix, head, vec4u(other_first + token), four_from(first_channel));
    }
    return multiply(sums, SIDE);
}

// Returns the sum, or the greatest, of the x of the eight threads that have the same own tokens.
fn across(x: vec4f, greatest: bool) -> vec4f {
    let at = thread / 8u * PITCH;
    left[at + thread % 8u] = x;
    workgroupBarrier();
    var result = left[at];
    for (var i = 1u; i < 8u; i++) { result = select(result + left[at + i], max(result, left[at + i]), greatest); }
    workgroupBarrier();
    return result;
}

// Scales the products of queries and keys, and masks those in which the key comes later.
fn causal(products: vec4f, query_tokens: vec4u, key_tokens: vec4u) -> vec4f {
    return select(vec4f(MASKED), p.scale * products, (key_tokens <= query_tokens) & (query_tokens < vec4u(p.tokens)));
}

// Returns the scores of the own tokens' queries against a tile of keys.
fn scores_of_queries(head: u32, key_first: u32) -> mat4x4f {
    let s = inner_products(QUERY, KEY, head, key_first);
    let own = own_tokens();
    let other = four_from(key_first);
    return mat4x4f(causal(s[0], own, other.xxxx), causal(s[1], own, other.yyyy), causal(s[2], own, other.zzzz), causal(s[3], own, other.wwww));
}

// Returns where a pair of neighbouring channels is stored in a matrix.
fn pair_at(matrix: u32, head: u32, token: u32, pair: u32) -> vec2u {
    return start(matrix, head, row_of(token)) + select(2u * pair + vec2u(0u, 1u), pair + vec2u(0u, p.width / 2u), rotated(matrix));
}

// Stores a block of channels with the kernel's own store(matrix, at, value). A gradient
// of queries or keys is rotated back first.
fn store_block(matrix: u32, head: u32, block: mat4x4f) {
    var rest = transpose(block);
    for (var token = own_tokens().x; token < min(own_tokens().w + 1u, p.tokens); token++) {
        var channels = rest[0];
        rest = mat4x4f(rest[1], rest[2], rest[3], rest[0]);
        for (var channel = four_from(first_channel).x; channel < min(four_from(first_channel).w, p.width); channel += 2u) {
            var x = channels.xy;
            channels = channels.zwxy;
            if rotated(matrix) { x = rotate(x, channel / 2u, token, -1.0); }
            let at = pair_at(matrix, head, token, channel / 2u);
            store(matrix, at.x, x.x);
            if channel + 1u < p.width { store(matrix, at.y, x.y); }
        }
    }
}
