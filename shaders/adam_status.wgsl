// Decides what Adam does with an evaluation, and which text comes next. An item is a chunk.
// This is adamSearch.Advance in package backend, but for the work on θ, which is adam_update's.

// include search.wgsl
// include texts.wgsl

struct Params {
    first: u32, count: u32,
    rows_per_chunk: u32, texts_per_chunk: u32,
    // A chunk has the orders of this many epochs, each at its number modulo this.
    known_epochs: u32,
    margin: f32, batch: u32, warmup: u32, check_every: u32, max_epochs: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> searches: array<Search>;
@group(0) @binding(2) var<storage, read> scores: array<vec4f>;
@group(0) @binding(3) var<storage, read> texts: array<u32>;
@group(0) @binding(4) var<storage, read> orders: array<u32>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let chunk = p.first + id.x;
    var s = searches[chunk];
    if s.status != CONTINUE { return; }
    let text = text_of(chunk, s.text);
    var leads = true;
    var is_nan = false;
    for (var row = 0u; row < text.inputs; row++) {
        let score = scores[chunk * p.rows_per_chunk + row];
        is_nan = is_nan || (bitcast<u32>(score.x) & 0x7fffffffu) > 0x7f800000u; // WGSL may assume that x == x
        leads = leads && (row < text.first_token || row >= text.checked_end || score.y >= p.margin);
    }

    s.use_gradient = 0u;
    s.averaged = 0u;
    if s.checking != 0u && leads && !is_nan {
        s.at = (s.at + 1u) % s.texts;
        s.status = select(CONTINUE, ACCEPT, s.at == 0u);
    } else if s.steps >= p.max_epochs || is_nan {
        s.status = GIVE_UP;
    } else if s.checking != 0u && s.at > 0u {
        s.checking = 0u;
        s.at = 0u; // this was not the text that the epoch starts with
    } else {
        s.use_gradient = 1u;
        s.at = (s.at + 1u) % s.texts;
        s.batched++;
        let ended = s.at == 0u;
        if s.batched == p.batch || ended {
            s.averaged = s.batched;
            s.batched = 0u;
            s.updates++;
        }
        s.steps += u32(ended);
        s.checking = u32(ended && s.steps >= p.warmup && (s.steps % p.check_every == 0u || s.steps == p.max_epochs));
    }
    s.text = orders[(chunk * p.known_epochs + s.steps % p.known_epochs) * p.texts_per_chunk + s.at];
    searches[chunk] = s;
}
