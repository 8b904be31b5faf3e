package gpt

import (
	"cmp"
	"fmt"
	"math"

	"lmcipher/shared/gpt/internal/unsupported"
	"lmcipher/shared/kernel"
)

// rotary has the settings of a rotary position embedding. Channel i of a head of
// D channels is paired with channel i + D/2, and at position t the pair is turned
// by t·Base^(-2i/D) radians, unless that frequency is scaled.
type rotary struct {
	Base float64
	// Factor, unless it is 0, divides the frequencies. In Llama 3's scaling, which
	// applies if OriginalContext is not 0, it divides only those that make fewer than
	// LowTurns turns in OriginalContext tokens, and fades out towards HighTurns.
	Factor, LowTurns, HighTurns, OriginalContext float64
}

// rotaryFile is the rotary fields of config.json. Version 5 of transformers writes
// Parameters; earlier ones wrote Base and Scaling.
type rotaryFile struct {
	Base       float64           `json:"rope_theta"`
	Fraction   float64           `json:"partial_rotary_factor,omitempty"`
	Scaling    *rotaryParameters `json:"rope_scaling,omitempty"`
	Parameters *rotaryParameters `json:"rope_parameters,omitempty"`
}

type rotaryParameters struct {
	Type            string  `json:"rope_type"`
	OldType         string  `json:"type,omitempty"`
	Base            float64 `json:"rope_theta,omitempty"`
	Fraction        float64 `json:"partial_rotary_factor,omitempty"`
	Factor          float64 `json:"factor,omitempty"`
	LowTurns        float64 `json:"low_freq_factor,omitempty"`
	HighTurns       float64 `json:"high_freq_factor,omitempty"`
	OriginalContext float64 `json:"original_max_position_embeddings,omitempty"`
}

func (f rotaryFile) rotary(context int) (rotary, error) {
	p := cmp.Or(f.Parameters, new(rotaryParameters))
	if f.Scaling != nil && *f.Scaling != (rotaryParameters{}) {
		p = f.Scaling
	}
	r := rotary{Base: cmp.Or(p.Base, f.Base, 10000)}
	if fraction := cmp.Or(p.Fraction, f.Fraction, 1); fraction != 1 {
		return r, unsupported.Errorf("a partial_rotary_factor of %g is not supported", fraction)
	}
	switch kind := cmp.Or(p.Type, p.OldType, "default"); kind {
	case "default":
		return r, nil
	case "linear":
		r.Factor = p.Factor
	case "llama3":
		r = rotary{r.Base, p.Factor, p.LowTurns, p.HighTurns, cmp.Or(p.OriginalContext, float64(context))}
	default:
		return r, unsupported.Errorf("the rotary scaling %q is not supported; linear and llama3 are", kind)
	}
	if r.Factor == 0 {
		return r, fmt.Errorf("the rotary scaling %q has no factor", cmp.Or(p.Type, p.OldType))
	}
	return r, nil
}

func (r rotary) file() rotaryFile {
	f := rotaryFile{Base: r.Base}
	if r.Factor != 0 {
		f.Scaling = &rotaryParameters{Type: "linear", Factor: r.Factor}
	}
	if r.OriginalContext != 0 {
		f.Scaling = &rotaryParameters{Type: "llama3", Factor: r.Factor, LowTurns: r.LowTurns, HighTurns: r.HighTurns, OriginalContext: r.OriginalContext}
	}
	return f
}

func (r rotary) check(headWidth int) error {
	switch {
	case headWidth%2 != 0:
		return fmt.Errorf("head_dim is %d, and rotary positions need an even number", headWidth)
	case !(r.Base >= 1):
		return fmt.Errorf("rope_theta is %g, less than 1", r.Base)
	case r.Factor != 0 && !(r.Factor >= 1):
		return fmt.Errorf("the rotary scaling's factor is %g, less than 1", r.Factor)
	case r.OriginalContext != 0 && !(r.OriginalContext > 0 && r.LowTurns > 0 && r.LowTurns < r.HighTurns):
		return fmt.Errorf("the rotary scaling's low_freq_factor (%g) must lie between 0 and its high_freq_factor (%g)", r.LowTurns, r.HighTurns)
	}
	return nil
}

// frequency returns the radians that a pair of channels turns by with each token.
// It is rounded to float32, as in transformers.
func (r rotary) frequency(pair, headWidth int) float32 {
	frequency := float64(1 / float32(math.Pow(r.Base, float64(float32(2*pair)/float32(headWidth)))))
	unscaled := 0.0 // the share of the frequency that Factor leaves alone
	if r.OriginalContext != 0 {
		turns := r.OriginalContext * frequency / (2 * math.Pi)
		unscaled = min(max((turns-r.LowTurns)/(r.HighTurns-r.LowTurns), 0), 1)
	}
	return float32(frequency * (unscaled + (1-unscaled)/cmp.Or(r.Factor, 1)))
}

// RotaryTable returns what a Rotary layer needs, with a row for each position: the
// cosines of the angles of a head's pairs of channels, and then their sines.
func (c Config) RotaryTable(positions int) kernel.Mat {
	_, _, width := c.HeadShape()
	table := kernel.NewMat(positions, width)
	for pair := range width / 2 {
		frequency := c.Rotary.frequency(pair, width)
		for t := range positions {
			sin, cos := math.Sincos(float64(float32(t) * frequency))
			table.Row(t)[pair], table.Row(t)[width/2+pair] = float32(cos), float32(sin)
		}
	}
	return table
}

// rotate turns each head of row by the angles in a row of the table, or back by
// them if direction is -1.
func rotate(row, angles []float32, direction float32) {
	half := len(angles) / 2
	cosines, sines := angles[:half], angles[half:][:half]
	for ; len(row) > 0; row = row[2*half:] {
		first, second := row[:half], row[half:][:half]
		for i, cos := range cosines {
			x, y, sin := first[i], second[i], direction*sines[i]
			first[i], second[i] = x*cos-y*sin, y*cos+x*sin
		}
	}
}
