// Package figure makes the tables and charts of the experiments' reports.
package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Chart is panels, drawn one above another.
type Chart func() ([]*plot.Plot, error)

// The Okabe-Ito colours, which stay distinct with colour blindness.
var colours = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {60, 60, 60, 255},
}

func colour(i int) color.NRGBA { return colours[i%len(colours)] }

var sans = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}

func newPanel(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	for _, f := range []*font.Font{
		&p.Title.TextStyle.Font, &p.X.Label.TextStyle.Font, &p.Y.Label.TextStyle.Font,
		&p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &p.Legend.TextStyle.Font,
	} {
		*f = sans
	}
	p.Legend.Top, p.Legend.Left, p.Legend.Padding = true, true, 4
	return p
}

// SVG draws the chart.
func (c Chart) SVG() ([]byte, error) {
	const width, legend, margin = 600, 170, 10 // in points
	panels, err := c()
	if err != nil {
		return nil, err
	}
	height := vg.Length(max(170*len(panels), 160+160*min(len(panels), 2)))
	canvas := vgsvg.New(width, height)
	page := draw.New(canvas)
	page.FillPolygon(color.White, []vg.Point{{}, {X: width}, {X: width, Y: height}, {Y: height}})
	tiles := draw.Tiles{Rows: len(panels), Cols: 1, PadTop: margin, PadBottom: margin, PadLeft: margin, PadY: 2 * margin}
	for i, p := range panels {
		// The legend goes beside the panel, where it can hide no data.
		tile := tiles.At(page, 0, i)
		p.Legend.Draw(draw.Crop(tile, width-legend, 0, 0, -margin))
		p.Legend = plot.NewLegend()
		p.Draw(draw.Crop(tile, 0, -legend, 0, 0))
	}
	var svg bytes.Buffer
	_, err = canvas.WriteTo(&svg)
	return svg.Bytes(), err
}

// A Point is a mean, y, with the half-width of its interval, at a named place x
// on the horizontal axis. Either number may be NaN.
type Point struct {
	Series, X, Note string
	Y, Interval     float64
}

// LineChart draws points on a logarithmic scale. A point with no value shows only its note, at the top.
func LineChart(title, xLabel, yLabel string, points []Point) Chart {
	return func() ([]*plot.Plot, error) {
		var series, places []string
		low, high := math.Inf(1), 1.0
		for _, pt := range points {
			series, places = AppendNew(series, pt.Series), AppendNew(places, pt.X)
			if pt.Y > 0 {
				low, high = min(low, pt.Y), max(high, pt.Y)
			}
			if pt.Interval > 0 {
				// An interval can reach below zero, where the scale cannot follow.
				low, high = min(low, max(pt.Y-pt.Interval, pt.Y/4)), max(high, pt.Y+pt.Interval)
			}
		}
		p := newPanel(title, xLabel, yLabel)
		low, high = min(low, high)/1.3, high*1.6
		for s, name := range series {
			var bars plotutil.ErrorPoints
			var notes plotter.XYLabels
			for _, pt := range points {
				if pt.Series != name {
					continue
				}
				at := plotter.XY{X: float64(slices.Index(places, pt.X)) + 0.2*(float64(s)+0.5)/float64(len(series)) - 0.1, Y: pt.Y}
				if pt.Y > 0 {
					var reach struct{ Low, High float64 }
					if pt.Interval > 0 {
						reach.Low, reach.High = min(pt.Interval, pt.Y-low), min(pt.Interval, high-pt.Y)
					}
					bars.XYs = append(bars.XYs, at)
					bars.YErrors = append(bars.YErrors, reach)
				} else {
					at.Y = high * math.Pow(low/high, 0.05*float64(s+1))
				}
				if pt.Note != "" {
					notes.XYs = append(notes.XYs, at)
					notes.Labels = append(notes.Labels, pt.Note)
				}
			}
			if err := addSeries(p, s, name, bars, notes); err != nil {
				return nil, err
			}
		}
		p.NominalX(places...)
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.3, float64(len(places))-0.7, low, high
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
		return []*plot.Plot{p}, nil
	}
}

func addSeries(p *plot.Plot, s int, name string, bars plotutil.ErrorPoints, notes plotter.XYLabels) error {
	line, marks, err := plotter.NewLinePoints(bars)
	if err != nil {
		return err
	}
	whiskers, err := plotter.NewYErrorBars(bars)
	if err != nil {
		return err
	}
	labels, err := plotter.NewLabels(notes)
	if err != nil {
		return err
	}
	line.Color, marks.Color, whiskers.Color = colour(s), colour(s), colour(s)
	line.Dashes, marks.Shape = plotutil.Dashes(s/len(colours)), draw.CircleGlyph{}
	labels.Offset = vg.Point{X: 5, Y: 4}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font, labels.TextStyle[i].Color = font.From(sans, 8), colour(s)
	}
	p.Add(line, marks, whiskers, labels)
	if name != "" {
		p.Legend.Add(name, line, marks)
	}
	return nil
}

// logTicks marks 1, 2 and 5 times each power of ten.
func logTicks(low, high float64) (ticks []plot.Tick) {
	for power := math.Pow(10, math.Floor(math.Log10(low))); power <= high; power *= 10 {
		for _, x := range []float64{power, 2 * power, 5 * power} {
			if x >= low && x <= high {
				ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprintf("%g", x)})
			}
		}
	}
	return ticks
}

// AppendNew appends s to a list that does not have it yet.
func AppendNew(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// Histograms draws a histogram for each list of values, on shared bins.
func Histograms(title, xLabel string, names []string, values [][]float64) *plot.Plot {
	const bins = 50
	all := slices.Concat(values...)
	low, high := slices.Min(all), slices.Max(all)
	if high-low <= 1e-9*high { // all the same
		low, high = low-0.01*high-1e-30, 1.01*high+1e-30
	}
	p, width := newPanel(title, xLabel, "ciphertexts"), (high-low)/bins
	for s, list := range values {
		// Outlines, since filled bars would hide each other.
		outline := &plotter.Line{XYs: make(plotter.XYs, bins+3), StepStyle: plotter.PostStep, LineStyle: draw.LineStyle{Color: colour(s), Width: 1.2}}
		for i := range outline.XYs {
			outline.XYs[i].X = low + float64(i-1)*width
		}
		for _, x := range list {
			outline.XYs[1+min(int((x-low)/width), bins-1)].Y++
		}
		p.Add(outline)
		p.Legend.Add(names[s], outline)
	}
	p.X.Tick.Marker = plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		digits := 2 + int(math.Ceil(math.Log10(high/(high-low))))
		for i := range 5 {
			x := low + (high-low)*(0.1+0.2*float64(i))
			ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprintf("%.*g", digits, x)})
		}
		return ticks
	})
	return p
}
