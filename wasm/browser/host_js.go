package main

import (
	"errors"
	"syscall/js"
	"time"
)

// version is set by the package's build, which gives the worker's script the same value. The script refuses a core whose version differs.
var version string

// worker is the object lmcipherHost of wasm/npm/src/bridge/worker.ts.
type worker struct{ js.Value }

func main() {
	w := worker{js.Global().Get("lmcipherHost")}
	w.Call("ready", version, js.FuncOf(func(_ js.Value, args []js.Value) any {
		// A call may wait for a download, and a callback that blocks would deadlock with JavaScript.
		go w.serve(args[0].String(), args[1].String(), bytesFrom(args[2]), role(args[3].String()))
		return nil
	}))
	select {}
}

func (w worker) serve(name, args string, data []byte, r role) {
	c := call{host: w, data: data, team: team{role: r}}
	result, bulkData, err := c.run(name, []byte(args))
	if err != nil {
		w.Call("error", errorCode(err), err.Error())
		return
	}
	reply := js.Null()
	if bulkData != nil {
		reply = arrayOf(bulkData)
	}
	w.Call("result", string(result), reply)
}

func (w worker) progress(json []byte) { w.Call("progress", string(json)) }

func (w worker) language(code string) ([]byte, error) {
	file, err := w.ask(map[string]any{"about": "language", "code": code})
	if err != nil {
		return nil, err
	}
	return bytesFrom(file), nil
}

func (w worker) recruit(o offer, done []string) {
	steps := make([]any, len(done))
	for i, step := range done {
		steps[i] = step
	}
	w.Call("recruit", map[string]any{"name": o.name, "args": string(o.args), "data": arrayOf(o.data)}, o.mostHelpers, steps)
}

func (w worker) claim(step string, deadline time.Time) (result []byte, mine bool) {
	question := map[string]any{"about": "step", "step": step}
	if !deadline.IsZero() {
		question["waitMs"] = time.Until(deadline).Milliseconds()
	}
	switch answer, err := w.ask(question); {
	case err != nil:
		return nil, true
	case answer.Type() == js.TypeString:
		return nil, answer.String() == "yours"
	default:
		return bytesFrom(answer), false
	}
}

func (w worker) publish(step string, result []byte) { w.Call("publish", step, arrayOf(result)) }

// ask sends the main thread a Question, as protocol.ts defines it, and waits for the answer.
func (w worker) ask(question map[string]any) (answer js.Value, err error) {
	done := make(chan struct{})
	answered := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer = args[0]
		close(done)
		return nil
	})
	defer answered.Release()
	failed := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = codedError{args[0].Get("code").String(), errors.New(args[0].Get("message").String())}
		close(done)
		return nil
	})
	defer failed.Release()
	w.Call("ask", question).Call("then", answered, failed)
	<-done
	return answer, err
}

func arrayOf(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

func bytesFrom(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}
