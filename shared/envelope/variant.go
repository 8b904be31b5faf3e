package envelope

import "fmt"

// A Variant is a way of finding and storing θ.
type Variant uint8

// Sealed is quantised θ under ChaCha20-Poly1305. Compact is sealed likewise, but
// its θ only corrects the model, so its size tells how predictable the message
// is. The others are the SELM paper's, which store θ as float32 in the clear.
// They are not safe.
const (
	Sealed Variant = iota
	Original
	L2
	Dist
	Compact
)

// A span is the least and the greatest value that a field may have.
type span struct{ least, most int }

func (s span) holds(value int) bool { return value >= s.least && value <= s.most }

// A variantFormat says how a variant's ciphertexts are stored.
type variantFormat struct {
	name    string
	version int
	// inClear leaves θ unencrypted. It is still authenticated. Only format 1 can do so.
	inClear                 bool
	tune, bits, chunk, gain span
}

var variantFormats = [...]variantFormat{
	Sealed: {
		name: "sealed", version: 1,
		tune: span{int(TuneHead), int(TuneAll)}, bits: span{1, 8}, chunk: span{1, 1 << 10}, gain: span{1, 1<<16 - 1},
	},
	Original: paperFormat("original"),
	L2:       paperFormat("l2"),
	Dist:     paperFormat("dist"),
	Compact:  {name: "compact", version: 2, tune: span{int(TuneHead), int(TuneHead)}, chunk: span{1, 1 << 12}},
}

// paperFormat leaves θ in the clear, since what it gives away is what these variants are there to study.
func paperFormat(name string) variantFormat {
	return variantFormat{
		name: name, version: 1, inClear: true,
		tune: span{int(TuneAll), int(TuneAll)}, bits: span{32, 32}, chunk: span{1, 1 << 14},
	}
}

// format returns the zero value for a variant that is not known.
func (v Variant) format() variantFormat {
	if int(v) >= len(variantFormats) {
		return variantFormat{}
	}
	return variantFormats[v]
}

// Variants lists them all, Sealed first.
func Variants() []Variant {
	all := make([]Variant, len(variantFormats))
	for i := range all {
		all[i] = Variant(i)
	}
	return all
}

// ParseVariant returns the variant with this name.
func ParseVariant(name string) (v Variant, ok bool) {
	for _, v := range Variants() {
		if v.String() == name {
			return v, true
		}
	}
	return Sealed, false
}

func (v Variant) String() string {
	if name := v.format().name; name != "" {
		return name
	}
	return fmt.Sprintf("variant %d", uint8(v))
}

// Version returns the version of the format that the variant is stored in, or 0 if it is not known.
func (v Variant) Version() int { return v.format().version }

// InClear reports whether θ is stored unencrypted, which is not safe.
func (v Variant) InClear() bool { return v.format().inClear }

// CanTune reports whether the variant's ciphertexts can have this tuning mode.
func (v Variant) CanTune(t Tune) bool { return v.format().tune.holds(int(t)) }
