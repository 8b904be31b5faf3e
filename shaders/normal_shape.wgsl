// The regulariser of the variant dist: the area between the distribution function of θ's
// coordinates and that of N(0, sigma²), by trapezoids between the sorted coordinates. It
// sets each coordinate's part of the area, and the area's gradient. An item is a rank.

// include normal.wgsl

struct Params {
    first: u32, count: u32,
    dim: u32, sigma: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> terms: array<vec2f>;
@group(0) @binding(2) var<storage, read> order: array<u32>;
@group(0) @binding(3) var<storage, read> theta: array<f32>;

// A coordinate, how far the normal distribution function is above θ's there, and the normal density.
struct Point { value: f32, above: f32, density: f32 }

fn point(chunk_at: u32, rank: u32) -> Point {
    let value = theta[chunk_at + order[chunk_at + rank]];
    let normal = normal_at(clamp(value / p.sigma, -12.0, 12.0));
    return Point(value, normal.x - f32(rank) / f32(p.dim), normal.y / p.sigma);
}

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let rank = p.first + id.x;
    let at = id.y * p.dim;
    let before = point(at, max(rank, 1u) - 1u);
    let here = point(at, rank);
    let after = point(at, min(rank + 1u, p.dim - 1u));
    // The mirrored ends let one formula give every coordinate's gradient.
    let gap_before = abs(before.above) * select(1.0, -1.0, rank == 0u);
    let gap_after = abs(after.above) * select(1.0, -1.0, rank == p.dim - 1u);
    terms[at + order[at + rank]] = vec2f(
        (after.value - here.value) * (abs(here.above) + gap_after),
        (after.value - before.value) * sign(here.above) * here.density + gap_before - gap_after,
    ) / 2.0;
}
