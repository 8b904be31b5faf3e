// The matrix product with no workgroup memory: each thread reads what its 4×4
// block needs. It suits thin matrices, and software adapters, where barriers are slow.

// include matmul.wgsl

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let across = (p.n + 3u) / 4u;
    let row = 4u * (id.x / across);
    let col = 4u * (id.x % across);
    if row >= p.m { return; }
    var sums = mat4x4f();
    for (var k = 0u; k < p.k; k++) {
        sums = add_product(sums, load_a(id.z, row, k), load_b(id.z, k, col));
    }
    store_block(id.z, row, col, sums);
}
