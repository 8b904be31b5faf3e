// include normal.wgsl

// Returns the activation of v, and its derivative there. p.kind is the activation's
// number in docs/format.md.
fn value_and_slope(v: f32) -> vec2f {
    if p.kind == 0u {
        // GELU's tanh form, written with the logistic function.
        let gate = 1.0 / (1.0 + exp(clamp(-v * (1.5957691216 + 0.0713548163 * v * v), -60.0, 60.0)));
        return vec2f(v * gate, gate + gate * (1.0 - gate) * v * (1.5957691216 + 0.2140644488 * v * v));
    }
    if p.kind == 1u {
        let normal = normal_at(v);
        return vec2f(v * normal.x, normal.x + v * normal.y);
    }
    if p.kind == 3u {
        let gate = 1.0 / (1.0 + exp(clamp(-v, -60.0, 60.0)));
        return vec2f(v * gate, gate + gate * (1.0 - gate) * v);
    }
    return vec2f(max(v, 0.0), select(0.0, 1.0, v > 0.0));
}
