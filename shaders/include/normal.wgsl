// Returns the standard normal distribution function at x, and the density there.
// WGSL has no erf. Abramowitz and Stegun's 7.1.26 is within 1.5e-7 of it.
fn normal_at(x: f32) -> vec2f {
    let t = 1.0 / (1.0 + 0.2316419 * abs(x));
    let bell = exp(-0.5 * x * x);
    let tail = 0.5 * bell * t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return vec2f(select(1.0 - tail, tail, x < 0.0), 0.3989422804 * bell);
}
