package backend

// EachBatch cuts a call's chunks, which have the given sizes, into batches of
// consecutive chunks [lo, hi), and calls run on each in order until one fails.
//
// A size is whatever limits a batch on the caller's hardware. join returns the size
// of a batch with one more chunk, and whether that fits. A batch has at least one chunk.
func EachBatch[Size any](sizes []Size, join func(batch, chunk Size) (Size, bool), run func(lo, hi int, size Size) error) error {
	for lo := 0; lo < len(sizes); {
		hi, size := lo+1, sizes[lo]
		for ; hi < len(sizes); hi++ {
			joined, fits := join(size, sizes[hi])
			if !fits {
				break
			}
			size = joined
		}
		if err := run(lo, hi, size); err != nil {
			return err
		}
		lo = hi
	}
	return nil
}
