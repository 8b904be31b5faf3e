package compact

import (
	"math"
	"sync"
)

// Below leastZ standard deviations the normal distribution function Φ nears underflow, and
// above mostZ the slope of its logarithm is nil.
const leastZ, mostZ = -20, 6

const slopesPerUnit = 32

var slopes = sync.OnceValue(func() []float64 {
	table := make([]float64, (mostZ-leastZ)*slopesPerUnit+2)
	for i := range table {
		z := leastZ + float64(i)/slopesPerUnit
		table[i] = math.Sqrt2 / math.SqrtPi * math.Exp(-z*z/2) / math.Erfc(-z/math.Sqrt2)
	}
	return table
})

// slopeOfLogPhi returns the derivative of ln Φ at z, which is within those bounds, by interpolation.
func slopeOfLogPhi(z float64) float64 {
	table, x := slopes(), (z-leastZ)*slopesPerUnit
	i := int(x)
	return table[i] + (x-float64(i))*(table[i+1]-table[i])
}
