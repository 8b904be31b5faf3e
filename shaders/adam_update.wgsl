// Adds an evaluation's gradient to Adam's batch and, if that is full, moves θ as
// adamSearch.update in package backend does. An item is a chunk, and takes a workgroup.

// include reduce.wgsl
// include search.wgsl

// These are the values of p.regulariser, besides 0 for none. The first pulls θ's norm to
// p.alpha, and normal_shape.wgsl has computed the second.
const NORM_TARGET = 1u;
const NORMAL_SHAPE = 2u;

struct Params {
    first: u32, count: u32,
    dim: u32, rate: f32, decay_epochs: f32, clip: f32, batch: u32,
    regulariser: u32, alpha: f32, lambda: f32, warmup: u32,
    // Each of Adam's two βs is given as 1 - β and as log β, which lose less to rounding.
    mean_share: f32, log_beta1: f32, square_share: f32, log_beta2: f32, epsilon: f32,
}

// A coordinate's sum over the batch, and the running means of its gradient and of that's square.
struct Moments { sum: f32, mean: f32, square: f32 }

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> theta: array<f32>;
@group(0) @binding(2) var<storage, read_write> moments: array<Moments>;
@group(0) @binding(3) var<storage, read_write> searches: array<Search>;
@group(0) @binding(4) var<storage, read> gradient: array<f32>;
// For each coordinate, its part of the penalty and the penalty's gradient.
@group(0) @binding(5) var<storage, read> shape_terms: array<vec2f>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let chunk = p.first + id.x;
    let s = searches[chunk];
    let used = s.status == CONTINUE && s.use_gradient != 0u;
    let moves = used && s.averaged != 0u;
    let first = chunk * p.dim + thread;
    let end = (chunk + 1u) * p.dim;

    var penalty = 0.0;
    for (var i = first; moves && i < end; i += SIZE) {
        if p.regulariser == NORM_TARGET { penalty += theta[i] * theta[i]; }
        if p.regulariser == NORMAL_SHAPE { penalty += shape_terms[i].x; }
    }
    penalty = sum_all(thread, penalty);
    var slope = 0.0;
    if p.regulariser == NORM_TARGET {
        let norm = sqrt(penalty);
        if norm > 0.0 { slope = sign(norm - p.alpha) / norm; }
        penalty = abs(norm - p.alpha);
    }
    let earlier = s.updates - 1u;
    var lambda = p.lambda;
    if earlier < p.warmup { lambda *= f32(earlier) / f32(p.warmup); }

    var square = 0.0;
    for (var i = first; used && i < end; i += SIZE) {
        var g = moments[i].sum + gradient[i];
        if moves {
            var pull = slope * theta[i];
            if p.regulariser == NORMAL_SHAPE { pull = shape_terms[i].y; }
            g = g / f32(s.averaged) + lambda * pull;
        }
        moments[i].sum = g;
        square += g * g;
    }
    let size = sqrt(sum_all(thread, square));
    let clip = select(1.0, p.clip / size, size > p.clip);

    let updates_per_epoch = (s.texts + p.batch - 1u) / p.batch;
    let decay = 1.0 - 0.5 * min(1.0, f32(earlier) / (p.decay_epochs * f32(updates_per_epoch)));
    let rate = p.rate * decay * sqrt(1.0 - exp(p.log_beta2 * f32(s.updates))) / (1.0 - exp(p.log_beta1 * f32(s.updates)));
    for (var i = first; moves && i < end; i += SIZE) {
        let old = moments[i];
        let g = old.sum * clip;
        let next = Moments(0.0, old.mean + p.mean_share * (g - old.mean), old.square + p.square_share * (g * g - old.square));
        moments[i] = next;
        theta[i] -= rate * next.mean / (sqrt(next.square) + p.epsilon);
    }
    storageBarrier(); // Every thread must read the search before it changes.
    if thread == 0u && moves { searches[chunk].penalty = lambda * penalty; }
}
