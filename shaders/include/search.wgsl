// How the quantised optimiser stands on one chunk.

const CONTINUE = 0.0;
const ACCEPT = 1.0;
const GIVE_UP = 2.0;

// These are whole numbers, held as floats like all else that the host reads.
// Bit j of unsettled says that row j of the head is to move.
struct Search { verdict: f32, steps: f32, unsettled: f32 }
