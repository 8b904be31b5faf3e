// Scores each row of logits, after the votes, against its token. An item is a row,
// and takes a workgroup. A score is the loss, the margin and the rival; a threat is
// the token that sets the loss. Rows whose token is -1, or whose search has ended,
// are passed over.

// include reduce.wgsl
// include votes.wgsl
// include search.wgsl

struct Params {
    first: u32, count: u32,
    vocab: u32, pitch: u32, rank: u32, rows_in_lane: u32, hinge: f32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> scores: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> threats: array<i32>;
@group(0) @binding(3) var<storage, read_write> d_votes: array<f32>;
@group(0) @binding(4) var<storage, read> logits: array<f32>;
@group(0) @binding(5) var<storage, read> votes: array<f32>;
@group(0) @binding(6) var<storage, read> tokens: array<i32>;
@group(0) @binding(7) var<storage, read> searches: array<Search>;

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = p.first + id.x;
    let at = id.x * p.pitch;
    let live = tokens[row] >= 0 && searches[row / p.rows_in_lane].verdict == CONTINUE;
    let token = u32(max(tokens[row], 0));
    let z = load_votes(row * p.rank);
    let own = logits[at + token] + tally(z, token);
    var rival = Best(LOWEST, 0u);
    var threat = Best(0.0, token);
    for (var v = thread; live && v < p.vocab; v += SIZE) {
        let ahead = logits[at + v] + tally(z, v) - own;
        let loss = ahead + p.hinge * f32(countOneBits(v ^ token));
        if v != token && ahead > rival.score { rival = Best(ahead, v); }
        if v != token && loss > threat.score { threat = Best(loss, v); }
    }
    rival = best_of_all(thread, rival);
    threat = best_of_all(thread, threat);
    if thread < p.rank {
        d_votes[row * p.rank + thread] = f32((threat.index >> thread) & 1u) - f32((token >> thread) & 1u);
    }
    if thread == 0u {
        // If the logits are not numbers nothing was found, and that is no lead.
        let margin = select(LOWEST, -rival.score, rival.score > LOWEST);
        scores[row] = vec4f(threat.score, margin, f32(rival.index), 0.0);
        threats[row] = select(-1, i32(threat.index), live);
    }
}
