// Applies the rotary position embedding to x in place, or undoes it if direction is -1.
// An item is a pair of channels, half a head apart. angles has a row for each position:
// the cosines for a head's pairs, and then the sines.

struct Params {
    first: u32, count: u32,
    cols: u32, head_width: u32, direction: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;
@group(0) @binding(2) var<storage, read> angles: array<f32>;
@group(0) @binding(3) var<storage, read> positions: array<i32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let item = p.first + id.x;
    let pairs = p.head_width / 2u;
    let at = item / pairs * p.head_width + item % pairs;
    let angle = u32(positions[at / p.cols]) * p.head_width + item % pairs;
    let cosine = angles[angle];
    let sine = p.direction * angles[angle + pairs];
    let a = x[at];
    let b = x[at + pairs];
    x[at] = a * cosine - b * sine;
    x[at + pairs] = b * cosine + a * sine;
}
