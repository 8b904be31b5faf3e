// Lays out the text that each chunk's search needs next. An item is a row. A row past the
// text's end reads token 0, and has no target and no weight in the loss. The prompt's
// rows have targets only if prompt_counts is set.

// include search.wgsl
// include texts.wgsl

struct Params {
    first: u32, count: u32,
    rows_per_chunk: u32, texts_per_chunk: u32, prompt_counts: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> tokens: array<u32>;
@group(0) @binding(2) var<storage, read_write> positions: array<u32>;
@group(0) @binding(3) var<storage, read_write> targets: array<i32>;
@group(0) @binding(4) var<storage, read_write> loss_weights: array<f32>;
@group(0) @binding(5) var<storage, read> texts: array<u32>;
@group(0) @binding(6) var<storage, read> searches: array<Search>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let position = p.first + id.x;
    let text = text_of(id.y, searches[id.y].text);
    let row = id.y * p.rows_per_chunk + position;
    let in_use = position < text.inputs;
    tokens[row] = select(0u, texts[text.at + position], in_use);
    positions[row] = select(0u, position, in_use);
    targets[row] = select(-1, i32(texts[text.at + position + 1u]), in_use && (p.prompt_counts != 0u || position >= text.first_token));
    loss_weights[row] = select(0.0, 1.0 / f32(max(text.inputs, 1u)), in_use);
}
