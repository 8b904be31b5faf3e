package construction

// A Setting is a number that Options.Set can change.
type Setting struct {
	Name, About string
	Least, Most float64
	Whole       bool
}

// These bound the settings that have no natural limit, well inside float32's range.
const (
	LeastPositive = 1e-30
	MostPositive  = 1e30
	MostSteps     = 1e7
)

// The settings that several constructions have.
var (
	Rate     = Setting{"rate", "learning rate at the start", LeastPositive, MostPositive, false}
	MaxSteps = Setting{"max-steps", "steps before an attempt is given up", 1, MostSteps, true}
	Attempts = Setting{"attempts", "subspaces to try for a chunk", 1, 255, true}
)

// Value returns what the options set the named setting to, or else its default.
func Value[T int | float32 | float64](o Options, name string, byDefault T) T {
	if value, ok := o.Set[name]; ok {
		return T(value)
	}
	return byDefault
}
