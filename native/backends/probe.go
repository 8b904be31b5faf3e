package backends

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// A probeAnswer is what Probe's child process prints, as JSON.
type probeAnswer struct {
	Device string
	GPU    bool
	Error  string
}

const (
	probeVariable = "LMCIPHER_PROBE"
	probeTimeout  = 30 * time.Second
)

// Probe names the device that the provider would run on, and says whether it is a real
// GPU and not the processor or a software adapter. It looks in a child process, since
// a broken driver can crash or hang whatever loads it. The program's main must begin
// by calling AnswerProbe.
func (p Provider) Probe(ctx context.Context) (device string, gpu bool, err error) {
	if p.IsCPU() {
		return p.probe()
	}
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	// The child gets our argv[0], by which a multi-call binary chooses which program to be.
	child := exec.CommandContext(ctx, self)
	child.Args[0], child.Env, child.WaitDelay = os.Args[0], append(os.Environ(), probeVariable+"="+p.Name), time.Second
	output, err := child.Output()
	var answer probeAnswer
	switch {
	case ctx.Err() != nil:
		return "", false, fmt.Errorf("its driver did not answer in %v", probeTimeout)
	case err != nil && !errors.As(err, new(*exec.ExitError)):
		return "", false, fmt.Errorf("the process that looks for it could not be run (%w)", err)
	case err != nil:
		return "", false, fmt.Errorf("its driver crashed when it was started (%w)", err)
	case json.Unmarshal(lastLine(output), &answer) != nil:
		return "", false, errors.New("its driver garbled the answer")
	case answer.Error != "":
		return "", false, errors.New(answer.Error)
	}
	return answer.Device, answer.GPU, nil
}

// lastLine skips whatever a driver printed before the answer.
func lastLine(output []byte) []byte { return output[bytes.LastIndexByte(output, '\n')+1:] }

func (p Provider) answer() probeAnswer {
	name, gpu, err := p.probe()
	if err != nil {
		return probeAnswer{Error: err.Error()}
	}
	return probeAnswer{Device: name, GPU: gpu}
}

// AnswerProbe reports whether this process is Probe's child. If so it has given
// its answer, and should exit.
func AnswerProbe() bool {
	for _, p := range All() {
		if os.Getenv(probeVariable) == p.Name {
			answer, _ := json.Marshal(p.answer())
			fmt.Printf("\n%s", answer)
			return true
		}
	}
	return false
}
