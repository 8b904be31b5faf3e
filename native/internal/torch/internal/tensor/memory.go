//go:build torch

package tensor

import (
	"sync/atomic"

	"github.com/sugarme/gotch/libtch"
)

// A Tensor is a handle on libtorch's tensor. It lasts until the Release of a Mark
// taken before it was made. The values last as long as any handle or view does.
type Tensor struct{ c libtch.Ctensor }

// A Pool holds tensors until it is freed. The zero Pool is empty.
type Pool struct{ held []libtch.Ctensor }

var (
	// temporaries has every tensor that is in no other Pool, oldest first.
	temporaries Pool
	live        atomic.Int64
)

// Live counts the handles that have not been freed. It may be called anywhere.
func Live() int { return int(live.Load()) }

// adopt takes the result of the last call to gotch.
func (p *Pool) adopt(c libtch.Ctensor) Tensor {
	check()
	p.held = append(p.held, c)
	live.Add(1)
	return Tensor{c}
}

func (p *Pool) shrink(n int) {
	for _, c := range p.held[n:] {
		libtch.AtFree(c)
		live.Add(-1)
	}
	p.held = p.held[:n]
}

// Keep returns a handle on t that lasts until p is freed.
func (p *Pool) Keep(t Tensor) Tensor { return p.adopt(libtch.AtShallowClone(t.c)) }

// Free empties the pool.
func (p *Pool) Free() { p.shrink(0) }

// Mark is for "defer Release(Mark())", which frees the tensors that a function makes.
func Mark() int { return len(temporaries.held) }

// Release frees the tensors made since mark.
func Release(mark int) { temporaries.shrink(mark) }

// KeepResult frees the tensors that f makes, except for its result.
func KeepResult(f func() Tensor) Tensor {
	mark := Mark()
	result := libtch.AtShallowClone(f().c)
	Release(mark)
	return temporaries.adopt(result)
}
