// The state of an optimiser on one chunk. The statuses are backend.Status's, and the type
// search in package webgpu has the same layout.

const CONTINUE = 0u;
const ACCEPT = 1u;
const GIVE_UP = 2u;

struct Search {
    // text is the one to evaluate next.
    status: u32, steps: u32, text: u32,
    // These are as in adamSearch of package backend, with the number of texts.
    texts: u32, at: u32, checking: u32, penalty: f32, batched: u32, updates: u32,
    // use_gradient says that the last evaluation joins Adam's batch. If that is then
    // full, averaged is its size.
    use_gradient: u32, averaged: u32,
    // For the quantised optimiser, bit j says that row j of the head is to be updated.
    rows_to_update: u32,
}
