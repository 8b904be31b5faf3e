// The matrix product for real GPUs. SIZE×SIZE threads share a tile of 4·SIZE
// rows and columns, staged in workgroup memory DEPTH terms at a time. Each
// thread keeps a 4×4 block in registers, and fetches its part of the next stage
// before it multiplies this one.

// include matmul.wgsl

const DEPTH = 16u;
const THREADS = SIZE * SIZE;
const LOADS = DEPTH / SIZE;
// One spare element in each row keeps a column's writes in different banks.
const PITCH = SIZE + 1u;
const TILE = DEPTH * PITCH;

var<workgroup> tile_a: array<vec4f, TILE>;
var<workgroup> tile_b: array<vec4f, TILE>;

// Returns the depth and the group of four rows or columns that load i fetches.
// Neighbouring threads go along whichever way is contiguous in memory.
fn load_position(i: u32, along_depth: bool) -> vec2u {
    return select(vec2u(i / SIZE, i % SIZE), vec2u(i % DEPTH, i / DEPTH), along_depth);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = group.xy * (4u * SIZE);
    let thread_xy = vec2u(thread % SIZE, thread / SIZE);
    var sums = mat4x4f();
    var next_a: array<vec4f, LOADS>;
    var next_b: array<vec4f, LOADS>;

    // Round r fetches stage r and multiplies stage r-1.
    for (var k = 0u; k < p.k + DEPTH; k += DEPTH) {
        for (var i = 0u; i < LOADS; i++) {
            let from_a = load_position(thread + i * THREADS, p.a.col == 1u);
            let from_b = load_position(thread + i * THREADS, p.b.row == 1u);
            tile_a[from_a.x * PITCH + from_a.y] = next_a[i];
            tile_b[from_b.x * PITCH + from_b.y] = next_b[i];
            next_a[i] = vec4f();
            next_b[i] = vec4f();
            if k + from_a.x < p.k {
                next_a[i] = load_a(group.z, corner.y + 4u * from_a.y, k + from_a.x);
            }
            if k + from_b.x < p.k {
                next_b[i] = load_b(group.z, k + from_b.x, corner.x + 4u * from_b.y);
            }
        }
        workgroupBarrier();
        if k > 0u {
            for (var j = 0u; j < DEPTH; j++) {
                sums = add_product(sums, tile_a[j * PITCH + thread_xy.y], tile_b[j * PITCH + thread_xy.x]);
            }
        }
        workgroupBarrier();
    }
    store_block(group.z, corner.y + 4u * thread_xy.y, corner.x + 4u * thread_xy.x, sums);
}
