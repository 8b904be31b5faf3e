// The transpose of fastfood_gather.wgsl: it adds each element of its result, times G, to
// the sum for that element's place in the period.
//
// The sums are 64-bit integers, so they come out the same in whatever order the threads
// add to them. The tensor's peak, the greatest magnitude in y, counts as p.peak_units.
// A tensor has a period of low words, which are signed, and then a period of high words.

// include fastfood.wgsl
// include peak.wgsl

@group(0) @binding(3) var<storage, read> y: array<f32>;
@group(0) @binding(4) var<storage, read_write> sums: array<atomic<i32>>;
@group(0) @binding(5) var<storage, read> peaks: array<u32>;

var<private> per_peak: f32;

fn load(i: u32) -> f32 {
    var value = 0.0;
    if i >= p.low && i < p.high { value = y[tensor * p.pitch + i - p.low] * per_peak; }
    return value;
}

fn store(i: u32, value: f32) {
    let term = i32(round(gaussian(i) * value * p.peak_units));
    let at = 2u * tensor * p.period + permute(i);
    let before = atomicAdd(&sums[at], term);
    let after = bitcast<i32>(bitcast<u32>(before) + bitcast<u32>(term)); // only unsigned sums are sure to wrap
    if ((before ^ after) & (term ^ after)) < 0 { atomicAdd(&sums[at + p.period], select(1, -1, term < 0)); }
}

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    begin(id);
    per_peak = 1.0 / peak_of(tensor);
    transform(id.x, thread);
}
