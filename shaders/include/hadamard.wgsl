// One pass of the Walsh-Hadamard transform: up to twelve stages, in workgroup memory.
//
// A tile is p.rows rows that lie p.stride apart, each of 2^p.column_bits neighbouring
// elements, and each of its columns is transformed. A workgroup's id is its first tile, the
// chunk, and the tensor in its stack. The kernel must define load(i) and store(i, value),
// for element i of that tensor.

// SIZE is a power of 16. At 256 this is all the workgroup memory that WebGPU promises.
const TILE = 16u * SIZE;

var<workgroup> tile: array<f32, TILE>;

// Returns where element i of the tile is kept. The order puts the elements that 32
// neighbouring threads use at once in different banks, at every stage.
fn slot(i: u32) -> u32 { return i ^ ((i >> 4u) & 31u); }

// Returns four elements that lie step apart, after those of the two stages between them that are wanted.
fn read_four(first: u32, step: u32, stages: u32) -> vec4f {
    var v = vec4f(tile[slot(first)], tile[slot(first + step)], tile[slot(first + 2u * step)], tile[slot(first + 3u * step)]);
    if (stages & 1u) != 0u { v = v.xxzz + v.yyww * vec4f(1.0, -1.0, 1.0, -1.0); }
    if (stages & 2u) != 0u { v = v.xyxy + v.zwzw * vec4f(1.0, 1.0, -1.0, -1.0); }
    return v;
}

fn write_four(first: u32, step: u32, v: vec4f) {
    tile[slot(first)] = v.x;
    tile[slot(first + step)] = v.y;
    tile[slot(first + 2u * step)] = v.z;
    tile[slot(first + 3u * step)] = v.w;
}

// Does up to four stages in registers, on 16 elements. Bit j of stages asks for the one
// that combines elements step·2^j apart.
fn butterflies(first: u32, step: u32, stages: u32) {
    var m = mat4x4f(
        read_four(first, step, stages), read_four(first + 4u * step, step, stages),
        read_four(first + 8u * step, step, stages), read_four(first + 12u * step, step, stages),
    );
    if (stages & 4u) != 0u { m = mat4x4f(m[0] + m[1], m[0] - m[1], m[2] + m[3], m[2] - m[3]); }
    if (stages & 8u) != 0u { m = mat4x4f(m[0] + m[2], m[1] + m[3], m[0] - m[2], m[1] - m[3]); }
    write_four(first, step, m[0]);
    write_four(first + 4u * step, step, m[1]);
    write_four(first + 8u * step, step, m[2]);
    write_four(first + 12u * step, step, m[3]);
}

fn transform_tile(tile_index: u32, thread: u32) {
    let columns = 1u << p.column_bits;
    let size = p.rows * columns;
    let across = tile_index * columns;
    let corner = across / p.stride * p.stride * p.rows + across % p.stride;
    for (var i = thread; i < size; i += SIZE) {
        tile[slot(i)] = load(corner + (i >> p.column_bits) * p.stride + (i & (columns - 1u)));
    }
    for (var bit = 0u; (1u << bit) < TILE; bit += 4u) {
        workgroupBarrier();
        let stages = ((size - columns) >> bit) & 15u;
        let first = ((thread >> bit) << (bit + 4u)) + (thread & ((1u << bit) - 1u));
        if stages != 0u && first < size { butterflies(first, 1u << bit, stages); }
    }
    workgroupBarrier();
    for (var i = thread; i < size; i += SIZE) {
        store(corner + (i >> p.column_bits) * p.stride + (i & (columns - 1u)), tile[slot(i)]);
    }
}

// WebGPU clears a workgroup's memory first, on some devices with a single thread. So
// where there are tiles to spare, each of the p.groups workgroups takes several.
fn transform(first_tile: u32, thread: u32) {
    for (var i = first_tile; i < p.tiles; i += p.groups) { transform_tile(i, thread); }
}
