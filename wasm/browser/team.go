package main

import (
	"context"
	"encoding/json"
	"time"
)

// A role says how a call stands to other workers. Package shared/internal/share explains
// leaders and helpers, and wasm/npm/src/bridge/team.ts starts the helpers and hands out the steps.
type role string

const (
	alone  role = ""
	leader role = "leader"
	helper role = "helper"
)

// helpAfter is how long a leader works on steps before it asks for help. A helper
// takes about that long to start, so a shorter call would gain nothing.
const helpAfter = 300 * time.Millisecond

// An offer is the call that a leader's helpers are to make.
type offer struct {
	request
	// mostHelpers bounds the memory that they take.
	mostHelpers int
}

// A team is a call's part in some shared work.
type team struct {
	role role
	// offer is the one that helpers have yet to be told of, and done lists the steps that were done meanwhile.
	offer *offer
	done  []string
	// helped says that helpers have been asked for.
	helped bool
	// worked is the time spent in steps, and inStep says that one is under way.
	worked time.Duration
	inStep bool
}

// share is the call's share.Func. A leader does not wait for a helper past the deadline of ctx.
func (c *call) share(ctx context.Context, step string, do func() any) []byte {
	t := &c.team
	if t.inStep {
		do()
		return nil
	}
	if t.offer != nil && t.worked >= helpAfter {
		c.host.recruit(*t.offer, t.done)
		t.offer, t.done, t.helped = nil, nil, true
	}
	if t.helped || t.role == helper {
		deadline, limited := ctx.Deadline()
		if !limited {
			deadline = time.Time{}
		}
		if result, mine := c.host.claim(step, deadline); !mine {
			return result
		}
	} else {
		t.done = append(t.done, step)
	}
	start := time.Now()
	t.inStep = true
	result := do()
	t.inStep, t.worked = false, t.worked+time.Since(start)
	if t.role == helper {
		text, err := json.Marshal(result)
		if err != nil {
			panic(err) // the call fails, and the leader then does the step
		}
		c.host.publish(step, text)
	}
	return nil
}
