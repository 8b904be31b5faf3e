//go:build torch

package torch

import "lmcipher/native/internal/torch/internal/tensor"

// fastfood implements subspace.Fastfood, for a batch of one chunk.
type fastfood struct {
	*engine
	*fastfoodTables
}

// multiplyByGaussians multiplies by G. It converts G in the spare vector, or libtorch would allocate for that.
func (p fastfoodPlan) multiplyByGaussians(work *pingPong) {
	factors := view(work.spare, p.count*p.length)
	factors.Set(p.gaussians)
	view(work.now, p.count*p.length).MulBy(factors)
}

// unpadded views the weights' entries among those that the plan's cut keeps, G×1×rows×cols.
func (p fastfoodPlan) unpadded(st stack, work *pingPong) tensor.Tensor {
	return view(work.now, p.count, p.kept()).Narrow(1, 0, st.rows*st.cols).Reshape(-1, 1, st.rows, st.cols)
}

// change returns Pθ for stack i, in the work vectors.
func (f fastfood) change(i int, paddedTheta tensor.Tensor) tensor.Tensor {
	p, work := f.plans[i], f.work
	short := pingPong{paddedTheta.Narrow(0, 0, p.period).Mul(p.signs).Reshape(-1), tensor.Empty[float32](p.count * p.period)}
	f.transform(&short, p.count, p.period)
	view(work.now, p.count*p.length).SetRows(short.now, p.indices)
	p.multiplyByGaussians(&work)
	f.shorten(&work, p.count, p.cut)
	return p.unpadded(f.stacks[i], &work)
}

func (f fastfood) project(thetas tensor.Tensor) weights {
	padded := tensor.Full(0, f.longestPeriod())
	padded.Narrow(0, 0, f.dim).Set(thetas.Reshape(-1))
	tensors := f.unstack(func(i int) tensor.Tensor {
		tuned := f.tunedStack(i, 1)
		defer tensor.Release(tensor.Mark())
		tuned.SetSum(f.stacks[i].base, f.change(i, padded))
		return tuned
	})
	// This comes last, so that it can stay in the work vectors.
	table := f.change(tokenTable, padded).Reshape(f.model.Vocab, -1)
	return weights{tensors, func(tokens tensor.Tensor) tensor.Tensor {
		return f.untunedEmbeddings(tokens).Add(table.Rows(tokens.Reshape(-1)))
	}}
}

func (f fastfood) transposer(tokens tensor.Tensor) func([]tensor.Tensor) tensor.Tensor {
	toTable := f.newScatter(tokens.Reshape(-1), f.model.Vocab)
	return func(gradients []tensor.Tensor) tensor.Tensor {
		padded := tensor.Full(0, f.longestPeriod())
		for i, st := range f.stacks {
			mark := tensor.Mark()
			p, work := f.plans[i], f.work
			kept, entries := view(work.now, p.count, p.kept()), st.rows*st.cols
			if values := p.unpadded(st, &work); i == tokenTable {
				kept.Clear()
				toTable(values.Reshape(-1, st.cols), gradients[tokenTable].Reshape(-1, st.cols))
			} else {
				kept.Narrow(1, entries, p.kept()-entries).Clear()
				for g, k := range st.members {
					values.At(g).Set(gradients[k])
				}
			}
			f.lengthen(&work, p.count, p.cut)
			p.multiplyByGaussians(&work)
			short := pingPong{f.sumByIndex(p, work), tensor.Empty[float32](p.count * p.period)}
			f.transform(&short, p.count, p.period)
			seen := padded.Narrow(0, 0, p.period)
			seen.SetSum(seen, short.now.Reshape(p.count, -1).Mul(p.signs).Sum(0))
			tensor.Release(mark)
		}
		return padded.Narrow(0, 0, f.dim).Reshape(1, -1)
	}
}

// sumByIndex adds up the entries that have each of the plan's indices. It needs no
// scatter's bags, since a permutation gives every index equally many.
func (f fastfood) sumByIndex(p fastfoodPlan, work pingPong) tensor.Tensor {
	entries := view(work.now, p.count*p.length)
	if f.sortedSums {
		sorted := view(work.spare, p.count*p.length)
		sorted.SetRows(entries, p.order)
		return sorted.Reshape(p.count*p.period, -1).Sum(1)
	}
	sums := tensor.Full(0, p.count*p.period)
	sums.AddRows(p.indices, entries)
	return sums
}
