package lesson

import (
	"math"
	"testing"
)

func TestToyTrainingFailsOnMostLinesAndSucceedsWithMoreRoom(t *testing.T) {
	const keys = 200
	r, ciphertexts := seeded(), map[Vector]bool{}
	var arrivals [3]int
	for range keys {
		toy := NewToy(r)
		distanceAt := func(theta Vector) float64 {
			off := toy.Projection.times(theta).plus(-1, toy.Point)
			return math.Sqrt(off.dot(off) - math.Pow(off.dot(toy.Direction), 2))
		}
		for i, descent := range toy.Descents {
			d, distance := i+1, math.Inf(1)
			for _, theta := range descent.Path {
				if !(distanceAt(theta) < distance) || d < 3 && theta[2] != 0 || d < 2 && theta[1] != 0 {
					t.Fatalf("d = %d: θ = %v is uphill, or has too many entries, under %v", d, theta, toy.Projection)
				}
				distance = distanceAt(theta)
			}
			if descent.Path[0] != (Vector{}) || descent.Arrived != (distance < toy.Radius) {
				t.Fatalf("d = %d: %v ends %v away", d, descent, distance)
			}
			if descent.Arrived {
				arrivals[i]++
				continue
			}
			for x := -toy.Reach; x <= toy.Reach; x += 0.01 {
				if nearer := distanceAt(Vector{x}); nearer < distance-0.005 {
					t.Fatalf("descent gave up %v away, but the line comes within %v", distance, nearer)
				}
			}
		}
		plane := toy.Descents[1].Path
		ciphertexts[plane[len(plane)-1]] = true
	}
	if arrivals[0] == 0 || arrivals[0] > keys/5 || arrivals[1] != keys || arrivals[2] != keys {
		t.Errorf("of %d keys, %v arrive at d = 1, 2 and 3", keys, arrivals)
	}
	t.Log(arrivals)
	if len(ciphertexts) != keys {
		t.Errorf("%d keys give %d ciphertexts", keys, len(ciphertexts))
	}
}
