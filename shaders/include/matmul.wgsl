// c = a·b (+ bias) (+ c), for a batch of strided matrices: a is m×k and b is k×n. The z
// of a workgroup's id is the matrix's index in the batch.
//
// If SPARSE is set, b is a tensor of weights, and the sparse projection is applied as
// it is read. So the chunks of a batch share one copy of the model.

// include block.wgsl
// include activation.wgsl
// include sparse.wgsl

// These are the values of p.fused. Both x and d are laid out as c is.
// d = activation(c), or if gated, activation(x)·c. c itself is stored only if p.keep_c.
const ACTIVATE = 1u;
// c is the gradient of that d, and is replaced by the gradient of the activation's input
// x. If gated, bias holds the other factor, and d is set to that factor's gradient.
const ACTIVATE_BACKWARD = 2u;

// Element (i, j) of a matrix of the batch is at at + i·row + j·col + matrix·outer.
struct View { @align(16) at: u32, row: u32, col: u32, outer: u32 }

struct Params {
    a: View, b: View, c: View, bias: View,
    // For each element of b, these give its row's place, its column in the tensor, and its θ.
    places: View, columns: View, theta: View,
    m: u32, n: u32, k: u32, has_bias: u32, accumulate: u32,
    fused: u32, kind: u32, gated: u32, keep_c: u32,
    dim: u32, scale: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
@group(0) @binding(4) var<storage, read> bias: array<f32>;
@group(0) @binding(5) var<storage, read> places: array<u32>;
@group(0) @binding(6) var<storage, read> theta: array<f32>;
@group(0) @binding(7) var<storage, read> x: array<f32>;
@group(0) @binding(8) var<storage, read_write> d: array<f32>;

fn index(v: View, batch: u32, i: u32, j: u32) -> u32 {
    return v.at + batch * v.outer + i * v.row + j * v.col;
}

fn element_of_b(batch: u32, k: u32, col: u32) -> f32 {
    var value = b[index(p.b, batch, k, col)];
    if SPARSE {
        value += sparse_change(places[index(p.places, batch, k, col)], index(p.columns, batch, k, col), index(p.theta, batch, k, col));
    }
    return value;
}

// These return term k of four rows of a, and of four columns of b. Those past the edge
// repeat the last, and what is computed from them is not stored.
fn load_a(batch: u32, row: u32, k: u32) -> vec4f {
    let at = index(p.a, batch, 0u, k) + min(row + FOUR, vec4u(p.m - 1u)) * p.a.row;
    return vec4f(a[at.x], a[at.y], a[at.z], a[at.w]);
}

fn load_b(batch: u32, k: u32, col: u32) -> vec4f {
    let j = min(col + FOUR, vec4u(p.n - 1u));
    return vec4f(element_of_b(batch, k, j.x), element_of_b(batch, k, j.y), element_of_b(batch, k, j.z), element_of_b(batch, k, j.w));
}

fn store(batch: u32, row: u32, col: u32, sum: f32) {
    let at = index(p.c, batch, row, col);
    var value = sum;
    if p.accumulate != 0u { value += c[at]; }
    var extra = 0.0;
    if p.has_bias != 0u { extra = bias[index(p.bias, batch, row, col)]; }
    if p.fused != ACTIVATE_BACKWARD { value += extra; }
    if p.fused != 0u {
        let gated = p.gated != 0u;
        var input = value;
        if gated || p.fused == ACTIVATE_BACKWARD { input = x[at]; }
        let f = value_and_slope(input);
        if gated || p.fused == ACTIVATE { d[at] = f.x * select(1.0, value, gated); }
        if p.fused == ACTIVATE_BACKWARD { value *= f.y * select(1.0, extra, gated); }
    }
    if p.fused != ACTIVATE || p.keep_c != 0u { c[at] = value; }
}

// Stores a block, whose vector i is a row. Shifting the block along, where an index
// would do, keeps it in registers.
fn store_block(batch: u32, row: u32, col: u32, block: mat4x4f) {
    var rows = block;
    for (var i = row; i < min(row + 4u, p.m); i++) {
        var sums = rows[0];
        rows = mat4x4f(rows[1], rows[2], rows[3], rows[0]);
        for (var j = col; j < min(col + 4u, p.n); j++) {
            store(batch, i, j, sums.x);
            sums = sums.yzwx;
        }
    }
}
