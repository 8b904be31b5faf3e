package experiment

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type curveStyle int

const (
	measured  curveStyle = iota // a line through dots, with intervals
	predicted                   // a dashed line
	ringed                      // rings, and no line
)

// A curve is a quantity that cannot be negative, against the length of a cipher.
type curve struct {
	name   string
	colour int
	style  curveStyle
	points plotutil.ErrorPoints
}

func (c *curve) add(x, y, interval float64) {
	c.points.XYs = append(c.points.XYs, plotter.XY{X: x, Y: y})
	c.points.YErrors = append(c.points.YErrors, struct{ Low, High float64 }{min(interval, y), interval})
}

type panel struct {
	title, yLabel string
	curves        []curve
}

// curveChart draws panels over lengths on a logarithmic scale.
func curveChart(lengths []int, panels ...panel) chart {
	var ticks plot.ConstantTicks
	for _, n := range lengths {
		ticks = append(ticks, plot.Tick{Value: float64(n), Label: strconv.Itoa(n)})
	}
	return func() (plots []*plot.Plot, err error) {
		for _, panel := range panels {
			p := newPanel(panel.title, "length of the cipher, in characters", panel.yLabel)
			for _, c := range panel.curves {
				if err := c.addTo(p); err != nil {
					return nil, err
				}
			}
			p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, ticks
			p.X.Min, p.X.Max = float64(slices.Min(lengths))/1.1, float64(slices.Max(lengths))*1.1
			p.Y.Min, p.Y.Max = 0, max(p.Y.Max*1.03, 1)
			p.Y.Tick.Marker = plot.TickerFunc(roundTicks)
			plots = append(plots, p)
		}
		return plots, nil
	}
}

// roundTicks marks from zero in steps of 1, 2 or 5 times a power of ten.
func roundTicks(_, high float64) (ticks []plot.Tick) {
	step := logTicks(high/10, high)[0].Value
	for i := 0.0; i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: strconv.FormatFloat(math.Round(i*step*10)/10, 'f', -1, 64)})
	}
	return ticks
}

func (c curve) addTo(p *plot.Plot) error {
	if len(c.points.XYs) == 0 {
		return nil
	}
	if c.style == measured {
		return addSeries(p, c.colour, c.name, c.points, plotter.XYLabels{})
	}
	line, marks, err := plotter.NewLinePoints(c.points)
	if err != nil {
		return err
	}
	line.Color, line.Dashes = colour(c.colour), []vg.Length{4, 3}
	marks.GlyphStyle = draw.GlyphStyle{Color: colour(c.colour), Radius: 4.5, Shape: draw.RingGlyph{}}
	if c.style == predicted {
		p.Add(line)
		p.Legend.Add(c.name, line)
	} else {
		p.Add(marks)
		p.Legend.Add(c.name, marks)
	}
	return nil
}
