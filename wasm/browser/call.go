// Command browser is the core as the npm package runs it, in a worker of a browser
// or of Node. The package and the site make calls by name, with JSON for
// arguments, progress and results; wasm/npm/src/bridge is the other side. Only
// host_js.go uses JavaScript, so the calls can be tested natively.
package main

//go:generate go run ./internal/tsgen . ../npm/src/bridge/calls.gen.ts

import (
	"encoding/json"
	"fmt"
	"time"
)

// A host is what the calls need from the main thread.
type host interface {
	// progress sends the caller a report at once.
	progress(json []byte)
	// language returns the file of a language model.
	language(code string) ([]byte, error)

	// recruit asks for helpers, who need not do the steps that are done.
	recruit(o offer, done []string)
	// claim reports whether a step is this worker's to do. If not, a leader gets its result. A leader
	// that is still waiting for that at the deadline, which is zero for none, is given the step.
	claim(step string, deadline time.Time) (result []byte, mine bool)
	// publish sends the leader the result of a helper's step.
	publish(step string, result []byte)
}

// A request is a call as it arrives.
type request struct {
	name       string
	args, data []byte
}

// A call is one request at work. It is cancelled by ending the worker,
// and with it all state, so no call may depend on an earlier one.
type call struct {
	host host
	// data is the bytes that came with the arguments, and request is all that came.
	data    []byte
	request request
	team    team
}

// bulk is embedded in a result that has bytes too many to send as JSON. They
// travel beside the JSON, and the page gets them as the result's field "data".
type bulk struct{ data []byte }

// bulkData is never nil, so that an empty message still reaches the page as data.
func (b bulk) bulkData() []byte {
	if b.data == nil {
		return []byte{}
	}
	return b.data
}

var calls = map[string]func(c *call, args []byte) (any, error){}

// register offers do to the pages. Call it from an init function, and then run
// go generate, which gives the pages its types.
func register[Args, Result any](name string, do func(*call, Args) (Result, error)) {
	if calls[name] != nil {
		panic("two calls are named " + name)
	}
	calls[name] = func(c *call, text []byte) (any, error) {
		var args Args
		if err := json.Unmarshal(text, &args); err != nil {
			return nil, badArgument(fmt.Errorf("the arguments of %s: %w", name, err))
		}
		return do(c, args)
	}
}

// registerWithProgress is like register, and gives do a function that sends the page a report.
func registerWithProgress[Args, Result, Progress any](name string, do func(*call, Args, func(Progress)) (Result, error)) {
	register(name, func(c *call, args Args) (Result, error) {
		return do(c, args, func(report Progress) {
			if text, err := json.Marshal(report); err == nil {
				c.host.progress(text)
			}
		})
	})
}

// run makes the named call. It returns the result as JSON, and the result's bulk data if it has any.
func (c *call) run(name string, args []byte) (text, data []byte, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = codedError{"internal", fmt.Errorf("internal error in %s: %v", name, fault)}
		}
	}()
	do := calls[name]
	if do == nil {
		return nil, nil, fmt.Errorf("the core has no call named %q", name)
	}
	c.request = request{name, args, c.data}
	result, err := do(c, args)
	if err != nil {
		return nil, nil, err
	}
	if b, ok := result.(interface{ bulkData() []byte }); ok {
		data = b.bulkData()
	}
	text, err = json.Marshal(result)
	return text, data, err
}
