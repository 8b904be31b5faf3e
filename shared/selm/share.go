package selm

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/internal/share"
	"lmcipher/shared/selm/internal/construction"
)

// A Sharer is a back end that has other processes to help it, as a worker of a web page
// has; a native program needs none. Encrypt and Decrypt cut a long message into parts
// for them, and the result is the same as with no help. Options.Trace is not told of their parts.
type Sharer interface {
	backend.Backend
	// Offer has the helpers call Help with work, in place of any earlier work. It
	// holds some of the message, or the means to recite that much, but not the key.
	Offer(work []byte)
	// Share decides who does a part. Package shared/internal/share has the rules.
	Share(step string, do func() any) []byte
}

const (
	// partChunks is as many as the CPU decodes together.
	partChunks = 32
	// offeredBytes of a message make enough parts that few helpers wait for the last.
	offeredBytes = 256 << 10
)

// An offer is the work that helpers are given: parts to memorise, or parts to recite.
type offer struct {
	Params   envelope.Params
	Options  construction.Options
	Memorise []textPart
	Recite   [][]construction.Chunk
}

func (o offer) sendTo(s Sharer) {
	if work, err := json.Marshal(o); err == nil { // otherwise the leader does it all
		s.Offer(work)
	}
}

// Help does those parts of some work from Sharer.Offer that f leaves to this process.
func Help(ctx context.Context, b backend.Backend, work []byte, f func(step string, do func() any) []byte) error {
	var o offer
	if err := json.Unmarshal(work, &o); err != nil {
		return err
	}
	c, known := constructions[o.Params.Variant]
	if !known || !o.Params.IsFor(b.Model().ID()) {
		return errors.New("the work is for another variant or model")
	}
	for _, chunks := range o.Recite {
		share.Step(f, func() [][]byte {
			texts, _ := c.Recite(ctx, b, o.Params, chunks) // after a failure the leader tries, and gets the error
			return texts
		}, chunks[0].Seed)
	}
	if o.Memorise == nil {
		return nil
	}
	encoder, err := c.NewEncoder(b.Model(), o.Options)
	if err != nil {
		return err
	}
	for _, part := range o.Memorise {
		share.Step(f, func() memorised { return part.memoriseAlone(ctx, encoder, b) }, part.Seeds[0])
	}
	return nil
}

// groupsAtOnce returns how many groups keep the back end, and any helpers, busy.
func groupsAtOnce(c construction.Construction, p envelope.Params, b backend.Backend) int {
	if _, ok := b.(Sharer); ok && c.Traits().MaxMessage == 0 {
		return max(offeredBytes/p.GroupBytes(), 1)
	}
	return c.GroupsAtOnce(p, b)
}

// A reciter returns the texts of some chunks.
type reciter func([]construction.Chunk) ([][]byte, error)

// shareReciting cuts chunks into parts and offers them. It returns the parts, and a reciter that takes what helpers have done.
func shareReciting(s Sharer, p envelope.Params, chunks []construction.Chunk, alone reciter) ([][]construction.Chunk, reciter) {
	parts := slices.Collect(slices.Chunk(chunks, partChunks))
	offer{Params: p, Recite: parts}.sendTo(s)
	return parts, func(part []construction.Chunk) (texts [][]byte, err error) {
		texts, _ = share.Step(s.Share, func() (texts [][]byte) {
			texts, err = alone(part)
			return texts
		}, part[0].Seed)
		if texts == nil && err == nil {
			return alone(part)
		}
		return texts, err
	}
}

// A textPart is some chunks of one group of a message.
type textPart struct {
	group              int
	FirstChunk, Offset int64
	Text               []byte
	// Seeds are those of each chunk's first attempt.
	Seeds [][32]byte
}

// memorised is the outcome of a textPart. It has no records if that failed.
type memorised struct {
	Records []envelope.Record
	Work    construction.Work
	err     error
}

func (p textPart) memorise(ctx context.Context, e construction.Encoder, job construction.Job) (m memorised) {
	job.FirstChunk, job.Offset = p.FirstChunk, p.Offset
	job.Report = func(w construction.Work) {
		m.Work = construction.Work{
			Bytes: m.Work.Bytes + w.Bytes, Tokens: m.Work.Tokens + w.Tokens, Chunks: m.Work.Chunks + w.Chunks,
			Steps: m.Work.Steps + w.Steps, Retries: m.Work.Retries + w.Retries,
		}
	}
	var groups [][]envelope.Record
	if groups, m.err = e.Memorise(ctx, job, [][]byte{p.Text}); m.err == nil {
		m.Records = groups[0]
	}
	return m
}

// memoriseAlone is memorise without the key. It fails if a chunk needs a second attempt, which is rare.
func (p textPart) memoriseAlone(ctx context.Context, e construction.Encoder, b backend.Backend) memorised {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	m := p.memorise(ctx, e, construction.Job{Backend: b, Seed: func(chunk uint64, attempt uint8) [32]byte {
		if attempt > 0 {
			giveUp()
		}
		return p.Seeds[int64(chunk)-p.FirstChunk]
	}})
	if ctx.Err() != nil {
		return memorised{}
	}
	return m
}

// A sharingEncoder memorises a part at a time, and takes those that helpers have done.
type sharingEncoder struct {
	construction.Encoder
	sharer Sharer
	offer  offer
}

// withHelp returns an encoder that uses the back end's helpers, if it has any and the message can be cut for them.
func withHelp(e construction.Encoder, b backend.Backend, p envelope.Params, o Options) construction.Encoder {
	if s, ok := b.(Sharer); ok && o.Streams() && (p.ChunkTokens == 0 || tokensAreBytes(b.Model())) {
		return sharingEncoder{e, s, offer{Params: p, Options: construction.Options{Tune: o.Tune, Dim: o.Dim, Set: o.Set}}}
	}
	return e
}

// tokensAreBytes reports whether the vocabulary has room only for the bytes.
func tokensAreBytes(model *gpt.Model) bool { return model.Vocab <= 256 }

func (e sharingEncoder) Memorise(ctx context.Context, job construction.Job, groups [][]byte) ([][]envelope.Record, error) {
	e.offer.Memorise = e.cut(job, groups)
	e.offer.sendTo(e.sharer)
	records := make([][]envelope.Record, len(groups))
	for _, part := range e.offer.Memorise {
		alone := func() memorised { return part.memorise(ctx, e.Encoder, job) }
		m, _ := share.Step(e.sharer.Share, alone, part.Seeds[0])
		if m.Records == nil && m.err == nil {
			m = alone()
		}
		if job.Report(m.Work); m.err != nil {
			return nil, m.err
		}
		records[part.group] = append(records[part.group], m.Records...)
	}
	return records, nil
}

func (e sharingEncoder) cut(job construction.Job, groups [][]byte) (parts []textPart) {
	p, chunk, offset := e.offer.Params, job.FirstChunk, job.Offset
	for i, group := range groups {
		for text := range slices.Chunk(group, partChunks*p.GroupBytes()/p.GroupChunks) {
			part := textPart{group: i, FirstChunk: chunk, Offset: offset, Text: text}
			for range p.Chunks(len(text)) {
				part.Seeds = append(part.Seeds, job.Seed(uint64(chunk), 0))
				chunk++
			}
			parts, offset = append(parts, part), offset+int64(len(text))
		}
	}
	return parts
}
