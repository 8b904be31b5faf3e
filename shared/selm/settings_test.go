package selm

import (
	"fmt"
	"testing"

	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm/internal/construction"
)

func TestEverySettingTakesEffect(t *testing.T) {
	// describe prints an encoder without its functions, and with what they hold of the settings.
	describe := func(o Options) string {
		encoder, _, err := o.encoder(tiny.Model())
		if err != nil {
			t.Fatalf("%+v: %v", o, err)
		}
		if e, ok := encoder.(construction.FixedSize); ok {
			return fmt.Sprint(e.Layout, e.Optimiser, e.Attempts, e.Task([32]byte{}, []int32{0}, 1).Hinge)
		}
		return fmt.Sprintf("%v", encoder)
	}
	for _, variant := range envelope.Variants() {
		for _, s := range constructions[variant].Traits().Settings {
			value := min(s.Most, 125)
			if s.Name == "max-steps" {
				value = 999
			}
			if describe(Options{Variant: variant, Set: map[string]float64{s.Name: value}}) == describe(Options{Variant: variant}) {
				t.Errorf("%v: %s=%g changes nothing", variant, s.Name, value)
			}
		}
	}
}
