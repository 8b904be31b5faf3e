// Takes one step of backend.Quantised. An item is a row of the head, and takes a
// workgroup. A coordinate's state is its latent value, which θ is rounded from, and
// its velocity.

// include reduce.wgsl
// include search.wgsl
// include grid.wgsl

struct Params {
    first: u32, count: u32,
    features: u32, dim: u32, top_level: f32,
    momentum: f32, rate: f32, least_rate: f32, first_step: f32, latent_limit: f32,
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
    if search.status != CONTINUE || ((search.rows_to_update >> row) & 1u) == 0u { return; }

    let scale = select(0.0, sqrt(f32(p.features) / square), square > 0.0);
    let rate = max(p.least_rate, p.rate / (1.0 + f32(search.steps - 1u) / 2.0));
    for (var i = at + thread; i < at + p.features; i += SIZE) {
        let g = scale * gradient[i];
        var latent = -p.first_step * g;
        var velocity = (1.0 - p.momentum) * g;
        if search.steps > 1u {
            velocity += p.momentum * state[i].y;
            latent = state[i].x - rate * velocity;
        }
        latent = clamp(latent, -p.latent_limit, p.latent_limit);
        state[i] = vec2f(latent, velocity);
        theta[i] = (2.0 * nearest_level(latent) - p.top_level) / p.top_level;
    }
}
