package charcode

// sortBy sorts a list by the rank of its items, and keeps the order of those of equal rank. The lists here are
// short or nearly sorted, and the sorts of package slices would add kilobytes to the wasm for each type.
func sortBy[T any](list []T, rank func(T) int) {
	for i, item := range list {
		own := rank(item)
		for ; i > 0 && rank(list[i-1]) > own; i-- {
			list[i] = list[i-1]
		}
		list[i] = item
	}
}
