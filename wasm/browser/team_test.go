package main

import (
	"slices"
	"testing"
	"time"
)

// A teamHost gives a worker every step but "taken", and lists what the worker tells it.
type teamHost struct {
	host
	heard []string
}

func (h *teamHost) recruit(o offer, done []string) {
	h.heard = append(append(h.heard, "recruit "+o.name), done...)
}

func (h *teamHost) claim(step string, _ time.Time) ([]byte, bool) {
	h.heard = append(h.heard, "claim "+step)
	return []byte("sent"), step != "taken"
}

func (h *teamHost) publish(step string, result []byte) {
	h.heard = append(h.heard, "publish "+step+" "+string(result))
}

func TestALeaderAsksForHelpOnlyOnceItsWorkProvesLong(t *testing.T) {
	h := new(teamHost)
	c := call{host: h, team: team{role: leader, offer: &offer{request: request{name: "job"}}}}
	c.share(t.Context(), "first", func() any { return 1 })
	if h.heard != nil {
		t.Fatalf("a short call said %q", h.heard)
	}
	c.team.worked = helpAfter
	c.share(t.Context(), "second", func() any { return 2 })
	sent := c.share(t.Context(), "taken", func() any { panic("the step is done twice") })
	if want := []string{"recruit job", "first", "claim second", "claim taken"}; !slices.Equal(h.heard, want) || string(sent) != "sent" {
		t.Errorf("it said %q, and got %q", h.heard, sent)
	}
}

func TestAHelperDoesAStepWithinAStepItself(t *testing.T) {
	h := new(teamHost)
	c := call{host: h, team: team{role: helper}}
	c.share(t.Context(), "outer", func() (inner any) {
		c.share(t.Context(), "taken", func() any { inner = 7; return inner })
		return inner
	})
	if want := []string{"claim outer", "publish outer 7"}; !slices.Equal(h.heard, want) {
		t.Errorf("it said %q", h.heard)
	}
}
