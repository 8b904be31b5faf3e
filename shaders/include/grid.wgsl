// The same as backend.Grid.Level in Go. The levels are numbered from 0 to p.top_level.
fn nearest_level(x: f32) -> f32 {
    return clamp(floor((x + 1.0) * p.top_level / 2.0 + 0.5), 0.0, p.top_level);
}
