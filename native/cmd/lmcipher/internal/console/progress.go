package console

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/golang/glog"
	"github.com/schollz/progressbar/v3"
)

// A unit is what a bar counts.
type unit bool

// The units of a bar.
const (
	InBytes unit = true
	InSteps unit = false
)

// quietPeriod keeps a bar from flashing by on a short job.
const quietPeriod = 300 * time.Millisecond

// A Progress is a bar with an ETA on standard error, if that is a terminal.
// A nil progress draws nothing. Nor does any while the terminal's echo is off:
// another program of the pipeline, a prompt or a pager, then has the screen.
type Progress struct {
	bar     *progressbar.ProgressBar
	start   time.Time
	release func()
	ended   bool
}

// NewProgress returns a bar that is not yet drawn. The total is -1 if it is not known.
func NewProgress(label string, total int64, u unit) *Progress {
	if !IsTerminal(os.Stderr) || bool(glog.V(1)) || total == 0 {
		return nil
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowBytes(bool(u)),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(16),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
	bar.StartWithoutRender() // or the first rate and ETA would leave out the time so far
	return &Progress{start: time.Now(), bar: bar}
}

// Set shows how much of the total is done.
func (p *Progress) Set(done int64) {
	if p == nil || p.ended || time.Since(p.start) < quietPeriod || echoIsOff(os.Stderr) {
		return
	}
	if p.release == nil {
		p.release = screen.hold(eraseLine)
	}
	screen.mu.Lock()
	defer screen.mu.Unlock()
	_ = p.bar.Set64(done) // a bar that cannot be drawn must not stop the work
}

// Follow returns a function that sets the bar, or for -1 clears it.
func (p *Progress) Follow() func(done int) {
	return func(done int) {
		if done < 0 {
			p.Clear()
		} else {
			p.Set(int64(done))
		}
	}
}

// Clear takes the bar off the screen until the next set.
func (p *Progress) Clear() {
	if p != nil && p.release != nil {
		if !echoIsOff(os.Stderr) {
			eraseLine()
		}
		p.release()
		p.release = nil
	}
}

// BlankLine moves to the start of the line and erases it.
const BlankLine = "\r\x1b[K"

func eraseLine() { fmt.Fprint(os.Stderr, BlankLine) }

// Around returns a writer to w that keeps its data and the bar apart, when both
// go to the terminal.
func (p *Progress) Around(w io.Writer) io.Writer {
	if p == nil || !IsTerminal(os.Stdout) {
		return w
	}
	return barEndingWriter{p, w}
}

// A barEndingWriter removes the bar for good at its first write. The text may stop
// in the middle of a line, which a redrawn bar would erase.
type barEndingWriter struct {
	bar *Progress
	w   io.Writer
}

func (b barEndingWriter) Write(data []byte) (int, error) {
	b.bar.Clear()
	b.bar.ended = true
	return b.w.Write(data)
}

// A Status is one line on standard error, if that is a terminal, for work of unknown length.
type Status struct {
	start   time.Time
	release func() // nil until something is shown
}

// NewStatus returns a status that shows nothing yet.
func NewStatus() *Status { return &Status{start: time.Now()} }

// Show replaces the line with text.
func (s *Status) Show(text string) {
	if time.Since(s.start) < quietPeriod || !IsTerminal(os.Stderr) {
		return
	}
	if s.release == nil {
		s.release = screen.hold(eraseLine)
	}
	eraseLine()
	fmt.Fprint(os.Stderr, text)
}

// Clear takes the line off the screen.
func (s *Status) Clear() {
	if s.release != nil {
		s.release()
		eraseLine()
	}
}
