// The sparse projection of θ. The kernel must bind a buffer named theta, and have the
// parameters dim and scale. sparse_places.wgsl says what a place is.

// Returns what is added to the weight at a column of the row that has this place.
fn sparse_change(place: u32, col: u32, theta_at: u32) -> f32 {
    var i = (place >> 1u) + col;
    if i >= p.dim { i %= p.dim; }
    return select(p.scale, -p.scale, (place & 1u) != 0u) * theta[theta_at + i];
}
