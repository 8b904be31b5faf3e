// The state of the quantised optimiser on one chunk. The statuses are backend.Status's.

const CONTINUE = 0.0;
const ACCEPT = 1.0;
const GIVE_UP = 2.0;

// These are whole numbers, held as floats like all else that the host reads.
// Bit j of rows_to_update says that row j of the head is to be updated.
struct Search { status: f32, steps: f32, rows_to_update: f32 }
