// Package backends lists the back ends that are linked in, and chooses among them.
package backends

import (
	"context"
	"fmt"
	"slices"

	"github.com/golang/glog"

	"lmcipher/native/internal/torch"
	"lmcipher/native/internal/webgpu"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// Auto asks for a real GPU where a job is large enough to gain, and else the CPU.
const Auto = "auto"

// A Provider is one kind of back end.
type Provider struct {
	Name  string
	open  func(*gpt.Model) (backend.Backend, error)
	probe func() (device string, gpu bool, err error)
}

// CPU is always there.
var CPU = Provider{
	Name: "cpu",
	open: func(m *gpt.Model) (backend.Backend, error) { return newCPU(m), nil },
	probe: func() (string, bool, error) {
		return fmt.Sprintf("%s kernels on %d threads", kernel.Name(), kernel.AllThreads()), false, nil
	},
}

func newCPU(model *gpt.Model) backend.Backend { return cpu.New(model, kernel.AllThreads()) }

// New returns a back end that runs model. It must follow a successful Probe. The
// CPU confirms the work of any other device, as docs/security.md describes.
func (p Provider) New(model *gpt.Model) (backend.Backend, error) {
	_, gpu, err := p.probe()
	if err != nil {
		return nil, err
	}
	b, err := p.open(model)
	if err != nil || p.Name == CPU.Name {
		return b, err
	}
	return newConfirmed(b, gpu), nil
}

// All lists the providers, in the order that Auto tries them after the CPU.
func All() []Provider {
	return []Provider{CPU, {"webgpu", webgpu.New, webgpu.Probe}, {"torch", torch.New, torch.Probe}}
}

// Names lists what Choose accepts.
func Names() []string {
	names := []string{Auto}
	for _, p := range All() {
		names = append(names, p.Name)
	}
	return names
}

// Choose returns the named provider, or why it cannot run. Auto always finds
// one: the first on a real GPU, or else the CPU.
func Choose(ctx context.Context, name string) (Provider, error) {
	p, err := choose(name, All(), func(p Provider) (Device, error) { return p.Probe(ctx) })
	if err == nil {
		glog.V(1).Infof("running on %s", p.Name)
	}
	return p, err
}

func choose(name string, all []Provider, probe func(Provider) (Device, error)) (Provider, error) {
	if name != Auto {
		i := slices.IndexFunc(all, func(p Provider) bool { return p.Name == name })
		if i < 0 {
			return Provider{}, fmt.Errorf("there is no back end %q", name)
		}
		if _, err := probe(all[i]); err != nil {
			return Provider{}, fmt.Errorf("the back end %s cannot run: %w", name, err)
		}
		return all[i], nil
	}
	for _, p := range all[1:] {
		device, err := probe(p)
		glog.V(1).Infof("back end %s: %+v, error: %v", p.Name, device, err)
		if err == nil && device.GPU {
			return p, nil
		}
	}
	return all[0], nil
}

// Pool returns a back end for each of the small jobs that should run at once. On
// a device they are all the same one, which gathers their steps into batches.
func (p Provider) Pool(model *gpt.Model) ([]backend.Backend, error) {
	if p.Name == CPU.Name {
		return cpu.Pool(model, kernel.AllThreads()), nil
	}
	b, err := p.New(model)
	if err != nil {
		return nil, err
	}
	// Only as many jobs run at once as the device itself has room for.
	return slices.Repeat([]backend.Backend{b}, b.(*confirmed).Backend.Batch(true)), nil
}
