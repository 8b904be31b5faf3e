// Sets the rows of a table's gradient that the tokens used. The first use of a row
// sums all of its uses, which needs no atomics and always gives the same sum.

struct Params {
    first: u32, count: u32,
    cols: u32, tokens: u32, table_stride: u32, low: i32, high: i32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> table: array<f32>;
@group(0) @binding(2) var<storage, read> grad: array<f32>;
@group(0) @binding(3) var<storage, read> indices: array<i32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let token = (p.first + id.x) / p.cols;
    let col = (p.first + id.x) % p.cols;
    let chunk = id.y * p.tokens;
    let index = indices[chunk + token];
    if index < p.low || index >= p.high { return; }
    var sum = 0.0;
    for (var t = 0u; t < p.tokens; t++) {
        if indices[chunk + t] == index {
            if t < token { return; }
            sum += grad[(chunk + t) * p.cols + col];
        }
    }
    table[id.y * p.table_stride + u32(index - p.low) * p.cols + col] = sum;
}
