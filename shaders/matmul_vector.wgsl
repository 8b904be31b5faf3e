// The matrix product for an a of few rows, as in decoding, on real GPUs. Such a product
// has too few elements to give every thread one, so many threads share each sum. A
// workgroup computes up to four rows of COLUMNS columns.

// include matmul.wgsl

// Eight floats are the least that a GPU reads from memory at once.
const COLUMNS = 8u;
const LANES = SIZE / COLUMNS;
// One spare element for each column keeps the columns in different banks.
const PITCH = LANES + 1u;
const PARTS = COLUMNS * PITCH;

var<workgroup> parts: array<vec4f, PARTS>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Neighbouring threads go along whichever way b is contiguous in memory.
    let along_depth = p.b.row == 1u;
    let lane = select(thread / COLUMNS, thread % LANES, along_depth);
    let column = select(thread % COLUMNS, thread / LANES, along_depth);
    let row = 4u * group.y;
    let col = min(group.x * COLUMNS + column, p.n - 1u);
    var sums = vec4f();
    for (var k = lane; k < p.k; k += LANES) {
        sums = fma(load_a(group.z, row, k), vec4f(element_of_b(group.z, k, col)), sums);
    }
    parts[column * PITCH + lane] = sums;
    workgroupBarrier();

    // Now each element of the result has a thread.
    let i = thread / COLUMNS;
    let j = thread % COLUMNS;
    if i < 4u && row + i < p.m && group.x * COLUMNS + j < p.n {
        var sum = 0.0;
        for (var part = 0u; part < LANES; part++) { sum += parts[j * PITCH + part][i]; }
        store(group.z, row + i, group.x * COLUMNS + j, sum);
    }
}
