// c = scale·a·b (+ bias) (+ c), for a batch of strided matrices: a is m×k and b
// is k×n. The z of a workgroup's id counts outer·inners + inner.

struct View { @align(16) at: u32, row: u32, col: u32, outer: u32, inner: u32 }

struct Params {
    a: View, b: View, c: View, bias: View,
    m: u32, n: u32, k: u32, inners: u32,
    scale: f32, has_bias: u32, accumulate: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
@group(0) @binding(4) var<storage, read> bias: array<f32>;

fn start(v: View, batch: u32) -> u32 {
    return v.at + (batch / p.inners) * v.outer + (batch % p.inners) * v.inner;
}

// These return where four rows of a start, and four columns of b. Those past the edge
// repeat the last, and what is computed from them is not stored.
fn rows_of_a(batch: u32, row: u32) -> vec4u {
    return start(p.a, batch) + min(row + vec4u(0u, 1u, 2u, 3u), vec4u(p.m - 1u)) * p.a.row;
}

fn cols_of_b(batch: u32, col: u32) -> vec4u {
    return start(p.b, batch) + min(col + vec4u(0u, 1u, 2u, 3u), vec4u(p.n - 1u)) * p.b.col;
}

fn load_a(at: vec4u) -> vec4f { return vec4f(a[at.x], a[at.y], a[at.z], a[at.w]); }
fn load_b(at: vec4u) -> vec4f { return vec4f(b[at.x], b[at.y], b[at.z], b[at.w]); }

// Adds the outer product of x and y to a thread's 4×4 block of sums, whose element i is row i.
fn add_product(sums: mat4x4f, x: vec4f, y: vec4f) -> mat4x4f {
    return mat4x4f(
        fma(x.xxxx, y, sums[0]), fma(x.yyyy, y, sums[1]),
        fma(x.zzzz, y, sums[2]), fma(x.wwww, y, sums[3]),
    );
}

fn store(batch: u32, row: u32, col: u32, sum: f32) {
    if row < p.m && col < p.n {
        let at = start(p.c, batch) + row * p.c.row + col * p.c.col;
        var value = p.scale * sum;
        if p.has_bias != 0u { value += bias[start(p.bias, batch) + col]; }
        if p.accumulate != 0u { value += c[at]; }
        c[at] = value;
    }
}

fn store_row(batch: u32, row: u32, col: u32, sums: vec4f) {
    store(batch, row, col, sums.x);
    store(batch, row, col + 1u, sums.y);
    store(batch, row, col + 2u, sums.z);
    store(batch, row, col + 3u, sums.w);
}

fn store_block(batch: u32, row: u32, col: u32, sums: mat4x4f) {
    store_row(batch, row, col, sums[0]);
    store_row(batch, row + 1u, col, sums[1]);
    store_row(batch, row + 2u, col, sums[2]);
    store_row(batch, row + 3u, col, sums[3]);
}
