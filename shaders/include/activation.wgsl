// Returns the activation of v, and its derivative there. p.kind is the activation's
// number in docs/format.md.
fn value_and_slope(v: f32) -> vec2f {
    if p.kind == 0u {
        // GELU's tanh form, written with the logistic function.
        let gate = 1.0 / (1.0 + exp(clamp(-v * (1.5957691216 + 0.0713548163 * v * v), -60.0, 60.0)));
        return vec2f(v * gate, gate + gate * (1.0 - gate) * v * (1.5957691216 + 0.2140644488 * v * v));
    }
    if p.kind == 1u {
        // WGSL has no erf. Abramowitz and Stegun's 7.1.26 is within 1.5e-7 of it.
        let t = 1.0 / (1.0 + 0.2316419 * abs(v));
        let bell = exp(-0.5 * v * v);
        let tail = 0.5 * bell * t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
        let below = select(1.0 - tail, tail, v < 0.0);
        return vec2f(v * below, below + 0.3989422804 * v * bell);
    }
    if p.kind == 3u {
        let gate = 1.0 / (1.0 + exp(clamp(-v, -60.0, 60.0)));
        return vec2f(v * gate, gate + gate * (1.0 - gate) * v);
    }
    return vec2f(max(v, 0.0), select(0.0, 1.0, v > 0.0));
}
