// Package modelcmd has the commands train, backends and bench, and the flags by
// which any command chooses a model and where it runs.
package modelcmd

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/hub"
	"lmcipher/shared/kernel"
)

// HubClient returns a client for loading the named model, which reports its downloads.
func HubClient(name string) *hub.Client {
	client := hub.FromEnvironment()
	client.Progress = func(file string, size int64) func(int) {
		if !console.IsTerminal(os.Stderr) {
			console.Notice(fmt.Sprintf("downloading %s of %s", file, name))
		}
		return console.NewProgress("downloading "+file, size, console.InBytes).Follow()
	}
	client.Retrying = func(cause error, wait time.Duration) {
		console.Notice(fmt.Sprintf("%v; trying again in %v", cause, wait.Round(time.Second)))
	}
	return client
}

// LoadModel finds or downloads the model that --model names.
func LoadModel(ctx context.Context, name string) (*hub.Model, error) {
	start := time.Now()
	model, err := HubClient(name).Load(ctx, name)
	if err != nil {
		return nil, err
	}
	glog.V(1).Infof("loaded %s in %v: %d parameters, %s kernels on %d threads",
		name, time.Since(start).Round(time.Millisecond), model.Len(), kernel.Name(), kernel.AllThreads())
	return model, nil
}

// ModelFlags says which model to run, and where.
type ModelFlags struct {
	Model   string
	Backend BackendFlag
}

// Register adds --model, with the given default, and --backend to cmd.
func (m *ModelFlags) Register(cmd *cobra.Command, model string) {
	cmd.Flags().StringVar(&m.Model, "model", model, "the `MODEL`: tiny, gpt2, smollm2, a Hugging Face id, or a folder")
	m.Backend.Register(cmd)
}
