// Up to four stages of the Walsh-Hadamard transform, in registers. An item is radix
// elements that lie stride apart; it holds them as four vectors, padded with zeros.

struct Params {
    first: u32, count: u32, // the range of items that this dispatch covers
    stride: u32, radix: u32, // radix is 2, 4, 8 or 16
    length: u32, // of a whole transform; id.y says which of several in x
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;

// Returns elements i to i+3 of the item, after the two stages that combine them.
fn load(at: u32, i: u32) -> vec4f {
    var v = vec4f();
    let place = at + i * p.stride;
    if i < p.radix { v = vec4f(x[place], x[place + p.stride], 0.0, 0.0); }
    if i + 2u < p.radix { v = vec4f(v.xy, x[place + 2u * p.stride], x[place + 3u * p.stride]); }
    v = v.xxzz + v.yyww * vec4f(1.0, -1.0, 1.0, -1.0);
    return v.xyxy + v.zwzw * vec4f(1.0, 1.0, -1.0, -1.0);
}

fn store(at: u32, i: u32, v: vec4f) {
    let place = at + i * p.stride;
    if i < p.radix {
        x[place] = v.x;
        x[place + p.stride] = v.y;
    }
    if i + 2u < p.radix {
        x[place + 2u * p.stride] = v.z;
        x[place + 3u * p.stride] = v.w;
    }
}

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= p.count { return; }
    let at = id.y * p.length + (id.x / p.stride) * p.stride * p.radix + id.x % p.stride;
    let a = load(at, 0u);
    let b = load(at, 4u);
    let c = load(at, 8u);
    let d = load(at, 12u);
    store(at, 0u, (a + b) + (c + d));
    store(at, 4u, (a - b) + (c - d));
    store(at, 8u, (a + b) - (c + d));
    store(at, 12u, (a - b) - (c - d));
}
