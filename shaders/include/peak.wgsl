// Returns the peak that hadamard.wgsl found, kept far enough from 0 to divide by. The
// kernel must bind a buffer named peaks.
fn peak_of(index: u32) -> f32 { return bitcast<f32>(max(peaks[index], 0x10000000u)); }
