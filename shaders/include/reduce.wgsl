// Reductions over a workgroup of SIZE threads. Every thread must call them, and
// every thread gets the answer. The order is fixed, so results repeat.

// Stands for -infinity, which WGSL does not promise to handle.
const LOWEST = -3.0e38;

struct Best { score: f32, index: u32 }

var<workgroup> shared_score: array<f32, SIZE>;
var<workgroup> shared_index: array<u32, SIZE>;

fn sum_all(thread: u32, value: f32) -> f32 {
    workgroupBarrier();
    shared_score[thread] = value;
    for (var half = SIZE / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            shared_score[thread] += shared_score[thread + half];
        }
    }
    workgroupBarrier();
    return shared_score[0];
}

fn best_of_all(thread: u32, candidate: Best) -> Best {
    workgroupBarrier();
    shared_score[thread] = candidate.score;
    shared_index[thread] = candidate.index;
    for (var half = SIZE / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half && shared_score[thread + half] > shared_score[thread] {
            shared_score[thread] = shared_score[thread + half];
            shared_index[thread] = shared_index[thread + half];
        }
    }
    workgroupBarrier();
    return Best(shared_score[0], shared_index[0]);
}
