package classify

import (
	"context"
	"math"
	"slices"

	"lmcipher/shared/kernel"
)

const (
	// treeDepth is scikit-learn's default for boosting.
	treeDepth  = 3
	treeLeaves = 1 << treeDepth
	// treeWidth is the most nodes that one level splits.
	treeWidth = treeLeaves / 2
	// pureVariance is float64's epsilon. A node whose targets vary less than this is not split.
	pureVariance = 0x1p-52
	// scanColumns is how many columns a thread takes at a time.
	scanColumns = 256
)

// A treeBuilder fits least-squares trees to the first n rows of x. It sorts each column
// once; one pass down a column then tries its thresholds for all nodes of a level.
type treeBuilder struct {
	x       kernel.Mat
	n       int
	sorted  [][]entry // for each column, the training rows by rising value
	threads kernel.Threads
}

// An entry is a row's place in a sorted column. Rows of equal value have equal ranks.
// It is small because reading all entries, for each level, is most of the work.
type entry struct{ row, rank uint16 }

// A split divides a node's rows at a threshold halfway between the values that the rows
// below and above have in a column.
type split struct {
	gain         float64 // the fall in squared error; zero if the node is not split
	column       int
	below, above uint16
}

// A level says how the training rows are divided among the nodes at one depth.
type level struct {
	nodes   []uint8   // each row's node
	targets []float64 // each row's target, less its node's mean
	// With c of a node's rows below a split, and their targets adding up to s, the
	// gain is s²·weights[start[node]+c].
	weights []float64
	start   [treeWidth]int
}

// newTreeBuilder returns a treeBuilder that must not be used if the context has ended.
func newTreeBuilder(ctx context.Context, x kernel.Mat, n int, threads kernel.Threads) treeBuilder {
	b := treeBuilder{x, n, make([][]entry, x.Cols), threads}
	threads.For(x.Cols, 64*n, func(lo, hi int) {
		keys := make([]uint64, n)
		for j := lo; j < hi && ctx.Err() == nil; j++ {
			for i := range keys {
				keys[i] = uint64(sortKey(x.Row(i)[j]))<<16 | uint64(i)
			}
			slices.Sort(keys)
			b.sorted[j] = make([]entry, n)
			var rank uint16
			for i, key := range keys {
				if i > 0 && key>>16 != keys[i-1]>>16 {
					rank++
				}
				b.sorted[j][i] = entry{uint16(key), rank}
			}
		}
	})
	return b
}

// sortKey maps floats to integers of the same order, which sort faster.
func sortKey(v float32) uint32 {
	if v < 0 {
		return ^math.Float32bits(v)
	}
	return math.Float32bits(v) | 1<<31
}

// fit fits a tree to n targets, and returns the leaf of every row of x.
func (b treeBuilder) fit(targets []float64) []uint8 {
	nodes := make([]uint8, b.x.Rows)
	for range treeDepth {
		splits := b.bestSplits(newLevel(nodes[:b.n], targets))
		for i, node := range nodes {
			nodes[i] = 2 * node
			if c := splits[node]; c.gain > 0 {
				value := func(row int) float64 { return float64(b.x.Row(row)[c.column]) }
				if value(i) > (value(int(c.below))+value(int(c.above)))/2 {
					nodes[i]++
				}
			}
		}
	}
	return nodes
}

func newLevel(nodes []uint8, targets []float64) *level {
	var sizes, sums, squares [treeWidth]float64
	for i, node := range nodes {
		sizes[node]++
		sums[node] += targets[i]
	}
	l := &level{nodes: nodes, targets: make([]float64, len(nodes))}
	for i, node := range nodes {
		l.targets[i] = targets[i] - sums[node]/sizes[node]
		squares[node] += l.targets[i] * l.targets[i]
	}
	for node, size := range sizes {
		l.start[node] = len(l.weights)
		for below := 0.0; below < size; below++ {
			weight := 0.0
			if below > 0 && squares[node] > pureVariance*size {
				weight = size / (below * (size - below))
			}
			l.weights = append(l.weights, weight)
		}
	}
	return l
}

func (b treeBuilder) bestSplits(l *level) (best [treeWidth]split) {
	if slices.Max(l.weights) == 0 {
		return best
	}
	found := make([][treeWidth]split, (len(b.sorted)+scanColumns-1)/scanColumns)
	b.threads.Each(len(found), func(_, part int) {
		for j := part * scanColumns; j < min((part+1)*scanColumns, len(b.sorted)); j++ {
			l.scan(j, b.sorted[j], &found[part])
		}
	})
	for _, splits := range found {
		for node, c := range splits {
			if c.gain > best[node].gain {
				best[node] = c
			}
		}
	}
	return best
}

// scan replaces each node's best split by any better one in this column.
func (l *level) scan(column int, sorted []entry, best *[treeWidth]split) {
	var sums [treeWidth]float64
	var last [treeWidth]entry
	nodes, targets, weights, next := l.nodes, l.targets[:len(l.nodes)], l.weights, l.start
	for _, e := range sorted {
		node := nodes[e.row] % treeWidth // the remainder changes nothing, but lets the compiler drop bounds checks
		sum := sums[node]
		if gain := sum * sum * weights[next[node]]; gain > best[node].gain && e.rank != last[node].rank {
			best[node] = split{gain, column, last[node].row, e.row}
		}
		sums[node], last[node] = sum+targets[e.row], e
		next[node]++
	}
}
