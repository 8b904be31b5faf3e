package figure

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

// The ways to draw a curve.
const (
	solid  curveStyle = iota // a line through dots, with intervals
	Dashed                   // a dashed line
	Rings                    // rings, and no line
)

// A Curve is a quantity that cannot be negative, against the length of a cipher.
type Curve struct {
	Name   string
	Colour int
	Style  curveStyle
	points plotutil.ErrorPoints
}

// Add appends a point, with the half-width of its interval.
func (c *Curve) Add(x, y, interval float64) {
	c.points.XYs = append(c.points.XYs, plotter.XY{X: x, Y: y})
	c.points.YErrors = append(c.points.YErrors, struct{ Low, High float64 }{min(interval, y), interval})
}

// A Panel is curves that share their axes.
type Panel struct {
	Title, YLabel string
	Curves        []Curve
}

// CurveChart draws panels over lengths on a logarithmic scale.
func CurveChart(lengths []int, panels ...Panel) Chart {
	var ticks plot.ConstantTicks
	for _, n := range lengths {
		ticks = append(ticks, plot.Tick{Value: float64(n), Label: strconv.Itoa(n)})
	}
	return func() (plots []*plot.Plot, err error) {
		for _, panel := range panels {
			p := newPanel(panel.Title, "length of the cipher, in characters", panel.YLabel)
			for _, c := range panel.Curves {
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

func (c Curve) addTo(p *plot.Plot) error {
	if len(c.points.XYs) == 0 {
		return nil
	}
	if c.Style == solid {
		return addSeries(p, c.Colour, c.Name, c.points, plotter.XYLabels{})
	}
	line, marks, err := plotter.NewLinePoints(c.points)
	if err != nil {
		return err
	}
	line.Color, line.Dashes = colour(c.Colour), []vg.Length{4, 3}
	marks.GlyphStyle = draw.GlyphStyle{Color: colour(c.Colour), Radius: 4.5, Shape: draw.RingGlyph{}}
	if c.Style == Dashed {
		p.Add(line)
		p.Legend.Add(c.Name, line)
	} else {
		p.Add(marks)
		p.Legend.Add(c.Name, marks)
	}
	return nil
}
