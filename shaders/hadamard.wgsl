// A pass of the Walsh-Hadamard transform, in place. It takes the elements from p.readable
// on as zeros, and drops those from p.writable on. It can add the base weights to its
// result, and can raise each tensor's peak to the bits of its greatest magnitude.

// include hadamard.wgsl

struct Params {
    rows: u32, stride: u32, column_bits: u32, tiles: u32, groups: u32, pitch: u32, tensors: u32,
    readable: u32, writable: u32, add_base: u32, find_peak: u32,
}

@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;
@group(0) @binding(2) var<storage, read> base: array<f32>;
@group(0) @binding(3) var<storage, read_write> peaks: array<atomic<u32>>;

var<private> x_at: u32;
var<private> base_at: u32;
var<private> peak: u32;

fn load(i: u32) -> f32 {
    var value = 0.0;
    if i < p.readable { value = x[x_at + i]; }
    return value;
}

fn store(i: u32, result: f32) {
    if i < p.writable {
        var value = result;
        if p.add_base != 0u { value += base[base_at + i]; }
        x[x_at + i] = value;
        peak = max(peak, bitcast<u32>(value) & 0x7fffffffu); // NaN is greatest of all
    }
}

@compute @workgroup_size(SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tensor = id.y * p.tensors + id.z;
    x_at = tensor * p.pitch;
    base_at = id.z * p.pitch;
    transform(id.x, thread);
    if p.find_peak != 0u {
        if peak > atomicLoad(&peaks[tensor]) { atomicMax(&peaks[tensor], peak); }
    }
}
