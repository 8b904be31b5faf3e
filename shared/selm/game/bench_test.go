package game

import "testing"

// BenchmarkAttack times each attack at the paper's size.
func BenchmarkAttack(b *testing.B) {
	b.Run("leaky", func(b *testing.B) {
		timeAttacks(b, normal(1, 500, 10_000, 1.58e-7), normal(2, 500, 10_000, 1.79e-7))
	})
	b.Run("signs", func(b *testing.B) { timeAttacks(b, signs(1, 500, 10_000, 0), signs(2, 500, 10_000, 0)) })
}

func timeAttacks(b *testing.B, first, second [][]float32) {
	for _, attack := range Attacks() {
		b.Run(attack.Input+"/"+attack.Classifier, func(b *testing.B) {
			for b.Loop() {
				outcome, err := attack.play(b.Context(), first, second, 1)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(outcome.Accuracy(), "accuracy")
			}
		})
	}
}
