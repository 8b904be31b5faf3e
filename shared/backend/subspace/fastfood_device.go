package subspace

// Gaussians returns the 4096 values that the factors G are drawn from, for a back
// end that generates the factors on its device.
func (*Fastfood) Gaussians() []float32 {
	values := make([]float32, len(gaussianTable()))
	for i, g := range gaussianTable() {
		values[i] = float32(g) / gaussianUnit
	}
	return values
}
