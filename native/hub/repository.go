package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"lmcipher/shared/gpt"
)

// A repository is one revision of a model on the Hub, and its folder of the cache.
type repository struct {
	client  *Client
	id, dir string
	// revision is the branch, tag or commit that was asked for, if any.
	revision string
	// commit is empty until the cache or the Hub has said what the revision is.
	commit string
	// reached is set once the Hub has answered a request.
	reached bool
}

func (c *Client) repository(id, revision string) *repository {
	r := &repository{client: c, id: id, revision: revision, dir: filepath.Join(c.Cache, "models--"+strings.ReplaceAll(id, "/", "--"))}
	if commitPattern().MatchString(revision) {
		r.commit = revision
	}
	return r
}

// ref returns the revision's name, on the Hub and in the cache.
func (r *repository) ref() string { return cmp.Or(r.revision, "main") }

func (r *repository) load(ctx context.Context, enough func(*gpt.Model) bool) ([]*Model, error) {
	if r.client.Cache == "" {
		return nil, errors.New("there is no home folder to cache it in; set HF_HOME")
	}
	if err := r.resolve(ctx); err != nil {
		return nil, err
	}
	models, err := read(func(name string) (string, error) { return r.locate(ctx, name) }, enough)
	for _, m := range models {
		m.Name = r.id + "@" + r.commit
	}
	if len(models) > 0 && r.commit != r.revision && r.commit != r.cachedCommit() {
		// A shared cache may be read-only, and the model is loaded all the same.
		_ = r.writeRef()
	}
	return models, err
}

// resolve sets the commit if the cache knows it; otherwise the first download
// will. A branch or tag that was named may have moved, so the Hub is asked too.
func (r *repository) resolve(ctx context.Context) error {
	if r.commit != "" {
		return nil
	}
	cached := r.cachedCommit()
	if cached != "" && !strings.HasPrefix(cached, r.revision) && !r.client.Offline {
		_, err := r.describe(ctx, gpt.ConfigFile)
		if err == nil || errors.Is(err, errNoRevision) || ctx.Err() != nil {
			return err
		}
	}
	r.commit = cached
	return nil
}

// locate returns the path of a file in the cache, after downloading it if need be.
// It says fs.ErrNotExist only if the commit has no such file, and not because the
// cache has none: which files there are decides the model's ID.
func (r *repository) locate(ctx context.Context, name string) (string, error) {
	path, err := r.cached(name)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil:
		return path, nil
	case missing && r.knownAbsent(name):
		return "", err
	case missing && r.dispensable(name):
		if !r.client.Offline {
			if path, err := r.download(ctx, name, 0); err == nil || ctx.Err() != nil {
				return path, err
			}
		}
		return "", err
	case !missing && !errors.Is(err, errCorrupt):
		return "", err
	case r.client.Offline && missing:
		return "", fmt.Errorf("HF_HUB_OFFLINE is set, and the model is not complete in the cache, which has no record of %s", name)
	case r.client.Offline:
		return "", fmt.Errorf("HF_HUB_OFFLINE is set, and the cached %w", err)
	}
	return r.download(ctx, name, maxRetries)
}

// dispensable reports whether the cache has files that give the same model ID
// without this one, so that its download is worth one try and no more.
func (r *repository) dispensable(name string) bool {
	has := func(name string) bool { return exists(filepath.Join(r.snapshot(), name)) }
	switch name {
	case gpt.TokenizerFile:
		return has(gpt.VocabFile) && has(gpt.MergesFile) && (has(gpt.WeightsFile) || has(gpt.IndexFile))
	case gpt.WeightsFile:
		return has(gpt.IndexFile)
	}
	return false
}
