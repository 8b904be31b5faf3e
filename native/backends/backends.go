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

// IsCPU reports whether p is the reference back end, which is always there.
func (p Provider) IsCPU() bool { return p.Name == "cpu" }

func openCPU(model *gpt.Model) (backend.Backend, error) { return newCPU(model), nil }

func probeCPU() (device string, gpu bool, err error) {
	return fmt.Sprintf("%s kernels on %d threads", kernel.Name(), kernel.AllThreads()), false, nil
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
	if err != nil || p.IsCPU() {
		return b, err
	}
	return newConfirmed(b, gpu), nil
}

// All lists the providers: the CPU, and then the others in the order that Auto tries them.
func All() []Provider {
	return []Provider{
		{"cpu", openCPU, probeCPU},
		{"webgpu", webgpu.New, webgpu.Probe},
		{"torch", torch.New, torch.Probe},
	}
}

// Choose returns the named provider, or why it cannot run. Auto always finds
// one: the first on a real GPU, or else the CPU.
func Choose(ctx context.Context, name string) (Provider, error) {
	p, err := choose(name, All(), func(p Provider) (string, bool, error) { return p.Probe(ctx) })
	if err == nil {
		glog.V(1).Infof("running on %s", p.Name)
	}
	return p, err
}

func choose(name string, all []Provider, probe func(Provider) (device string, gpu bool, err error)) (Provider, error) {
	if name != Auto {
		i := slices.IndexFunc(all, func(p Provider) bool { return p.Name == name })
		if i < 0 {
			return Provider{}, fmt.Errorf("there is no back end %q", name)
		}
		if _, _, err := probe(all[i]); err != nil {
			return Provider{}, fmt.Errorf("the back end %s cannot run: %w", name, err)
		}
		return all[i], nil
	}
	for _, p := range all[1:] {
		device, gpu, err := probe(p)
		glog.V(1).Infof("back end %s: device %q, GPU %v, error: %v", p.Name, device, gpu, err)
		if err == nil && gpu {
			return p, nil
		}
	}
	return all[0], nil
}

// Pool returns a back end for each of the small jobs that should run at once. On
// a device they are all the same one, which gathers their steps into batches.
func (p Provider) Pool(model *gpt.Model) ([]backend.Backend, error) {
	if p.IsCPU() {
		return cpu.Pool(model, kernel.AllThreads()), nil
	}
	b, err := p.New(model)
	if err != nil {
		return nil, err
	}
	// Only as many jobs run at once as the device itself has room for.
	return slices.Repeat([]backend.Backend{b}, b.(*confirmed).Backend.Batch(true)), nil
}
