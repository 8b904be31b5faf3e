// A block is the 4×4 sums that a thread keeps in registers.

const FOUR = vec4u(0u, 1u, 2u, 3u);

// Adds the outer product of x and y to a block: vector i gains x[i]·y.
fn add_product(sums: mat4x4f, x: vec4f, y: vec4f) -> mat4x4f {
    return mat4x4f(
        fma(x.xxxx, y, sums[0]), fma(x.yyyy, y, sums[1]),
        fma(x.zzzz, y, sums[2]), fma(x.wwww, y, sums[3]),
    );
}
