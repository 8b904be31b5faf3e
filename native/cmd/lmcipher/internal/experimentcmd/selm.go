package experimentcmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
	"lmcipher/native/internal/experiment/selmstudy"
	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

// selmFlags are those of the experiments on encryption.
type selmFlags struct {
	experimentFlags
	backend modelcmd.BackendFlag
}

func (e *selmFlags) register(cmd *cobra.Command) {
	e.experimentFlags.register(cmd)
	e.backend.Register(cmd)
}

// model loads a model. A name that starts "random:" takes that model's shape with
// untrained weights, and one that starts "zero:" with weights that are all 0.
func (e *selmFlags) model(ctx context.Context, name string) (selmstudy.Model, error) {
	base, random := strings.CutPrefix(name, "random:")
	base, zero := strings.CutPrefix(base, "zero:")
	loaded, err := modelcmd.LoadModel(ctx, base)
	if err != nil {
		return selmstudy.Model{}, err
	}
	model := loaded.Model
	if random {
		model = &gpt.Model{Weights: gpt.RandomWeights(model.Config, e.run.Seed), Tokenizer: model.Tokenizer}
	} else if zero {
		model = &gpt.Model{Weights: gpt.NewWeights(model.Config), Tokenizer: model.Tokenizer}
	}
	provider, err := backends.Choose(ctx, e.backend.Name)
	return selmstudy.Model{Name: name, Model: model, Backends: func() ([]backend.Backend, error) { return provider.Pool(model) }}, err
}

func memorizeCommand() *cobra.Command {
	var e selmFlags
	var m selmstudy.Memorize
	var models []string
	var compact bool
	set := sweepFlag{}
	cmd := &cobra.Command{
		Use:   "memorize [flags] [FILE|DIR]...",
		Short: "Measure the steps and bytes that memorising takes",
		Long: `Measure the steps to memorise, and the ciphertext's size beside the text's
cross-entropy, for every combination of model, variant, setting, domain, length
and dimension. Each FILE, or DIR of files, is a domain of your own, and these
replace the built-in ones. Lists are separated by commas. To add a dimension to
a folder, run its command again with the new --dim.`,
		Example: `  lmcipher experiment memorize --quick
  lmcipher experiment memorize --model gpt2 --length 100 --dim 10000 -o on-gpt2
  lmcipher experiment memorize --model tiny,random:tiny --domain prose -o untrained
  lmcipher experiment memorize --compact --length 1000 --set gain=2,8 -o gains
  lmcipher experiment memorize --variant original,sealed --dim 0 -o mine my-messages/`,
		RunE: func(cmd *cobra.Command, files []string) error {
			m.Files = files
			if len(files) > 0 && !cmd.Flags().Changed("domain") {
				m.Domains = nil
				if !cmd.Flags().Changed("length") {
					m.Lengths = []int{0}
				}
			}
			if err := e.prepare(cmd, map[string]string{"trials": "4", "dim": "3000,10000"}); err != nil {
				return err
			}
			if name := envelope.Compact.String(); compact && !cmd.Flags().Changed("variant") {
				m.Variants = []string{name}
			} else if compact && !slices.Contains(m.Variants, name) {
				m.Variants = append(m.Variants, name)
			}
			m.Set, m.Sweep = set.split()
			if err := m.Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			for _, name := range models {
				model, err := e.model(cmd.Context(), name)
				if err != nil {
					return err
				}
				m.Models = append(m.Models, model)
			}
			return e.finish(m.Run(cmd.Context(), e.run))
		},
	}
	e.register(cmd)
	f := cmd.Flags()
	f.StringSliceVar(&models, "model", []string{tiny.Name}, "`MODELS` as for encrypt; random:MODEL is one untrained,\nand zero:MODEL has weights of 0")
	f.BoolVar(&compact, "compact", false, "try the variant compact, alone or beside those of --variant")
	f.Var(set, "set", "change a setting, or try each of several values; may be repeated")
	f.StringSliceVar(&m.Variants, "variant", []string{envelope.Original.String()}, "`VARIANTS`: "+strings.Join(modelcmd.VariantNames(), ", "))
	f.StringSliceVar(&m.Domains, "domain", selmstudy.Domains(), "built-in `DOMAINS`")
	f.IntSliceVar(&m.Lengths, "length", []int{32}, "`LENGTHS` in tokens; 0, the default for files, is all")
	f.IntSliceVar(&m.Dims, "dim", []int{1000, 3000, 10_000, 30_000, 100_000}, "`DIMENSIONS`; 0 is the variant's own, which compact always takes")
	f.IntVar(&m.Trials, "trials", 10, "trials of each combination")
	return cmd
}

func gameCommand() *cobra.Command {
	var e selmFlags
	var g selmstudy.Game
	var model string
	var set modelcmd.SettingsFlag
	cmd := &cobra.Command{
		Use:   "game [flags] [FILE FILE...]",
		Short: "Play the empirical IND-CPA game",
		Long: `Encrypt messages many times, and train classifiers to tell the first from each
of the others. FILEs, cut to equal lengths, replace the five built-in messages.
The full game takes about an hour of CPU time on tiny, and months on GPT-2.`,
		Example: `  lmcipher experiment game --quick
  lmcipher experiment game --variant original,sealed -o two-variants
  lmcipher experiment game --shard 3/16
  lmcipher experiment game --length 20 -o mine yes.txt no.txt`,
		RunE: func(cmd *cobra.Command, files []string) (err error) {
			if err := e.prepare(cmd, map[string]string{"trials": "25", "length": "8", "dim": "3000"}); err != nil {
				return err
			}
			g.Files, g.Set = files, set.Values
			if err := g.Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			if g.Model, err = e.model(cmd.Context(), model); err != nil {
				return err
			}
			return e.finish(g.Run(cmd.Context(), e.run))
		},
	}
	e.register(cmd)
	set.Register(cmd)
	f := cmd.Flags()
	f.StringVar(&model, "model", tiny.Name, "the `MODEL`, as for encrypt")
	f.StringSliceVar(&g.Variants, "variant", []string{"sealed", "original", "l2", "dist", selmstudy.Caesar}, "`VARIANTS`; caesar is a control that must lose")
	f.IntVar(&g.Length, "length", 32, "tokens in a message")
	f.IntVar(&g.Dim, "dim", 0, "dimension of the paper's variants (default 10000)")
	f.IntVar(&g.Trials, "trials", 500, "ciphertexts of each message; a fifth are for testing")
	return cmd
}
