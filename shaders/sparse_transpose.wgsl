// The transpose of the sparse projection: adds a tensor's gradient to each coordinate
// of θ. So that many threads share the work, the rows are cut into parts that each have
// a sum of their own. An item is a coordinate of a part.
//
// If indexed is set, the gradient has a row for each token, and indices says which row
// of the tensor that is.

struct Params {
    first: u32, count: u32,
    rows: u32, cols: u32, grad_pitch: u32, grad_stride: u32, indexed: u32,
    places_at: u32, places_stride: u32, dim: u32, parts: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<storage, read> grad: array<f32>;
@group(0) @binding(3) var<storage, read> places: array<u32>;
@group(0) @binding(4) var<storage, read> indices: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let item = p.first + id.x;
    let coordinate = item % p.dim;
    var sum = 0.0;
    for (var row = item / p.dim; row < p.rows; row += p.parts) {
        var index = row;
        if p.indexed != 0u { index = indices[id.y * p.rows + row]; }
        let place = places[id.y * p.places_stride + p.places_at + index];
        let start = place >> 1u;
        for (var col = coordinate - start + select(0u, p.dim, coordinate < start); col < p.cols; col += p.dim) {
            let term = grad[id.y * p.grad_stride + row * p.grad_pitch + col];
            sum += select(term, -term, (place & 1u) != 0u);
        }
    }
    sums[id.y * p.parts * p.dim + item] += sum;
}
