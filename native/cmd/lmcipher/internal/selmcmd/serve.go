package selmcmd

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
	"lmcipher/native/internal/server"
	"lmcipher/native/internal/website"
	"lmcipher/shared/endpoint"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
)

type serveFlags struct {
	keyFiles, models, origins []string
	server                    server.Options
	maxMessage, jobs          int
}

// largeModelShare divides the longest message for other models, so that by
// default GPT-2 on two cores finishes it within the time-out.
const largeModelShare = 64

// ServeCommand returns "lmcipher serve".
func ServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [-k KEY]... [--listen 127.0.0.1:8080]",
		Short: "Serve the site, and decrypt over HTTP",
		Long: `Serve the site, and decrypt what is posted to /v1/decrypt.

Decryption is on when there is a key, from -k or else from LMCIPHER_KEY, and a
bearer token of 32 characters or more in LMCIPHER_TOKEN. Every key is tried, so an
old one can stay beside a new one.

An address other than loopback needs TLS or --behind-proxy. The first Ctrl-C
lets the requests under way finish.`,
		Example: `  lmcipher serve

  export LMCIPHER_TOKEN=$(openssl rand -hex 32)
  lmcipher serve -k my.key &
  curl --fail-with-body -H "Authorization: Bearer $LMCIPHER_TOKEN" \
    --data-binary @notes.lmc http://127.0.0.1:8080/v1/decrypt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.keyFiles, "key", "k", nil, "decrypt with the keys in the file `KEY`; may be repeated")
	flags.StringVar(&f.server.Address, "listen", "127.0.0.1:8080", "listen on `HOST:PORT`")
	flags.StringVar(&f.server.CertFile, "tls-cert", "", "serve HTTPS with the certificate chain in `FILE`")
	flags.StringVar(&f.server.KeyFile, "tls-key", "", "the certificate's private key, in `FILE`")
	flags.BoolVar(&f.server.BehindProxy, "behind-proxy", false, "declare that only a proxy can connect, and that it provides TLS")
	flags.StringArrayVar(&f.origins, "allow-origin", nil, "let pages on `ORIGIN`, such as https://example.com, call it; may be repeated, and replaces "+endpoint.OriginsVariable)
	flags.StringArrayVar(&f.models, "model", nil, "load `MODEL` at start, besides tiny: gpt2, smollm2, a Hugging Face id, or a folder; may be repeated")
	flags.IntVar(&f.maxMessage, "max-message", 256<<10, fmt.Sprintf("refuse a message longer than `BYTES`, or 1/%d of that on a model other than tiny", largeModelShare))
	flags.IntVar(&f.jobs, "jobs", 2, "decrypt `N` requests at once")
	flags.DurationVar(&f.server.Timeout, "timeout", time.Minute, "give up on a request after this `TIME`")
	return cmd
}

func (f *serveFlags) check() error {
	if _, _, err := net.SplitHostPort(f.server.Address); err != nil {
		return cmdline.Usagef("--listen takes HOST:PORT, as in 127.0.0.1:8080")
	}
	switch {
	case slices.ContainsFunc(f.keyFiles, envelope.LooksLikeKey):
		return cmdline.Usagef("-k takes the name of a key file; the key itself goes in %s", endpoint.KeyVariable)
	case (f.server.CertFile == "") != (f.server.KeyFile == ""):
		return cmdline.Usagef("--tls-cert and --tls-key go together")
	case f.maxMessage < 1 || f.maxMessage > endpoint.LongestMessage:
		return cmdline.Usagef("--max-message must be from 1 to %d", endpoint.LongestMessage)
	case f.jobs < 1 || f.server.Timeout <= 0:
		return cmdline.Usagef("--jobs and --timeout must be more than zero")
	}
	return nil
}

func (f *serveFlags) run(ctx context.Context) error {
	if err := f.check(); err != nil {
		return err
	}
	keys, err := f.keys()
	if err != nil {
		return err
	}
	origins, err := f.allowedOrigins()
	if err != nil {
		return err
	}
	config := endpoint.Config{
		Keys: keys, Origins: origins, Token: os.Getenv(endpoint.TokenVariable), Jobs: f.jobs, Requests: max(64, 2*f.jobs),
		Models: []endpoint.Model{{Model: tiny.Model(), MaxMessage: f.maxMessage}},
		Observe: func(o endpoint.Outcome) {
			glog.V(1).Infof("decrypt: status %d %s in %v", o.Status, o.Code, o.Elapsed.Round(time.Millisecond))
		},
	}
	// All that can be refused at once is, before any model is downloaded.
	if err := config.Check(); err != nil {
		return fmt.Errorf("%s: %w", endpoint.TokenVariable, err)
	}
	f.server.ErrorLog = log.New(os.Stderr, "lmcipher: ", 0)
	listener, err := server.Listen(f.server)
	if errors.Is(err, server.ErrExposed) {
		return cmdline.Usagef("%s is not a loopback address, so it needs --tls-cert and --tls-key, or --behind-proxy", f.server.Address)
	} else if err != nil {
		return err
	}
	defer listener.Close()
	if config.On() {
		for _, name := range f.models {
			if name == tiny.Name {
				continue
			}
			readings, err := modelcmd.HubClient(name).LoadAll(ctx, name)
			if err != nil {
				return err
			}
			for _, model := range readings {
				config.Models = append(config.Models, endpoint.Model{Model: model.Model, MaxMessage: max(f.maxMessage/largeModelShare, 1)})
			}
		}
	}
	api, err := endpoint.New(config)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/", website.Handler(website.Embedded()))
	routes.Handle("/v1/", api)
	routes.Handle(endpoint.HealthPath, api)

	ctx, release := console.StopGracefully(ctx)
	defer release()
	defer context.AfterFunc(ctx, func() { console.Notice("finishing the requests under way; interrupt again to stop at once") })()
	announce(listener.URL(), config)
	return listener.Serve(ctx, routes)
}

func announce(url string, config endpoint.Config) {
	if website.Embedded() == nil {
		console.Notice(website.Absent)
	}
	switch {
	case config.On():
		console.Notice(fmt.Sprintf("decryption is on at %s (keys: %d, models: %d)", endpoint.DecryptPath, len(config.Keys), len(config.Models)))
	case len(config.Keys) > 0:
		console.Notice("decryption is off: it needs a token in " + endpoint.TokenVariable + ", such as the output of: openssl rand -hex 32")
	default:
		console.Notice("decryption is off: it needs a key (-k or " + endpoint.KeyVariable + ") and a token (" + endpoint.TokenVariable + ")")
	}
	if len(config.Origins) > 0 {
		console.Notice("pages may call it from " + strings.Join(config.Origins, ", "))
	}
	console.Notice("listening on " + url)
}

func (f *serveFlags) keys() (keys []envelope.Key, err error) {
	if len(f.keyFiles) == 0 {
		if keys, err = endpoint.ParseKeys(os.Getenv(endpoint.KeyVariable)); err != nil {
			return nil, fmt.Errorf("%s: %w", endpoint.KeyVariable, err)
		}
	}
	for _, path := range f.keyFiles {
		some, err := readKeyFile(path)
		if err != nil {
			return nil, err
		}
		keys = append(keys, some...)
	}
	return keys, nil
}

func (f *serveFlags) allowedOrigins() (origins []string, err error) {
	if len(f.origins) > 0 {
		if origins, err = endpoint.ParseOrigins(strings.Join(f.origins, ",")); err != nil {
			return nil, cmdline.Usagef("--allow-origin: %w", err)
		}
	} else if origins, err = endpoint.ParseOrigins(os.Getenv(endpoint.OriginsVariable)); err != nil {
		return nil, fmt.Errorf("%s: %w", endpoint.OriginsVariable, err)
	}
	return origins, nil
}
