package webgpu

import "slices"

// maxKeptPrograms bounds the driver objects that programs hold.
const maxKeptPrograms = 16

// A recorded is a program of any purpose.
type recorded interface{ recording() *network }

func (m *network) recording() *network { return m }

func (b *Backend) record(s shape) recorded {
	switch s.purpose {
	case toRecite:
		return b.newReciteProgram(s)
	case toGetLogits:
		return b.newLogitsProgram(s)
	}
	return b.newStepProgram(s)
}

// withProgram calls use with the device to itself, and with the program for a shape,
// which is of type P. It keeps the program, unless that has failed.
func withProgram[P recorded](b *Backend, s shape, use func(P) error) error {
	return b.do(func() error {
		var r recorded
		if i := slices.IndexFunc(b.programs, func(r recorded) bool { return r.recording().shape == s }); i >= 0 {
			r = b.programs[i]
			b.programs = slices.Delete(b.programs, i, i+1)
		} else {
			r = b.record(s)
			b.keepPrograms(maxKeptPrograms - 1)
			b.prepare(r.recording().program)
		}
		p := r.recording().program
		err := use(r.(P))
		if p.err == nil {
			b.programs = append(b.programs, r)
		} else {
			b.release(p.owned)
		}
		return err
	})
}

// prepare gives a new program its working memory, and binds it. If the pool would
// grow well past what one program may take, it and its programs are freed first.
func (b *Backend) prepare(p *program) {
	if p.err != nil {
		return
	}
	unmet := b.pool.lend(p.working)
	if limit := max(maxProgramFloats, floatsOf(p.working)); len(unmet) > 0 && floatsOf(b.pool)+floatsOf(unmet) > limit+limit/8 {
		b.keepPrograms(0)
		b.pool.release(b.gpu)
		unmet = p.working
	}
	p.fail(b.pool.grow(b.gpu, unmet))
	p.bind()
}

// keepPrograms frees all but the n programs that were used last.
func (b *Backend) keepPrograms(n int) {
	for ; len(b.programs) > n; b.programs = b.programs[1:] {
		b.release(b.programs[0].recording().owned)
	}
}
