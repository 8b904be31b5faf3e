// The quantised optimiser's update. An item is a row of the head, and takes a workgroup.
// A coordinate's state is its float shadow and its velocity.

// include reduce.wgsl
// include search.wgsl

struct Params {
    first: u32, count: u32,
    features: u32, dim: u32, top: f32,
    momentum: f32, rate: f32, least_rate: f32, first_step: f32, limit: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> theta: array<f32>;
@group(0) @binding(2) var<storage, read_write> state: array<vec2f>;
@group(0) @binding(3) var<storage, read> gradient: array<f32>;
@group(0) @binding(4) var<storage, read> searches: array<Search>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = id.y * p.dim + row * p.features;
    var square = 0.0;
    for (var i = thread; i < p.features; i += SIZE) { square += gradient[at + i] * gradient[at + i]; }
    square = sum_all(thread, square);
    let search = searches[id.y];
    if search.verdict != CONTINUE || ((u32(search.unsettled) >> row) & 1u) == 0u { return; }

    let scale = select(0.0, sqrt(f32(p.features) / square), square > 0.0);
    let rate = max(p.least_rate, p.rate / (1.0 + (search.steps - 1.0) / 2.0));
    for (var i = at + thread; i < at + p.features; i += SIZE) {
        let g = scale * gradient[i];
        var shadow = -p.first_step * g;
        var velocity = (1.0 - p.momentum) * g;
        if search.steps > 1.0 {
            velocity += p.momentum * state[i].y;
            shadow = state[i].x - rate * velocity;
        }
        shadow = clamp(shadow, -p.limit, p.limit);
        state[i] = vec2f(shadow, velocity);
        let level = clamp(floor((shadow + 1.0) * p.top / 2.0 + 0.5), 0.0, p.top);
        theta[i] = (2.0 * level - p.top) / p.top;
    }
}
