package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"devagent/internal/azdo"
	"devagent/internal/ci"
	"devagent/internal/config"
	"devagent/internal/fault"
	"devagent/internal/gitrepo"
	"devagent/internal/guard"
)

// loadSettings reads the settings of the pipeline's own commit: from the
// checkout or, in a job that has none, through REST. The checkout may be nil.
func loadSettings(ctx context.Context, getenv func(string) string, repoDir string, job ci.Job) (config.Settings, *gitrepo.Checkout, error) {
	checkout, err := gitrepo.OpenCheckout(cmp.Or(repoDir, "."))
	var data []byte
	switch {
	case err == nil:
		data, err = settingsInCheckout(checkout)
	case errors.Is(err, gitrepo.ErrNoRepository) && repoDir == "" && job.Commit != "":
		data, err = settingsOnServer(ctx, getenv, job.Commit)
	}
	if err != nil {
		return config.Settings{}, nil, err
	}
	settings, err := connectable(data, getenv)
	return settings, checkout, err
}

func connectable(data []byte, getenv func(string) string) (config.Settings, error) {
	settings, err := config.Load(config.FileName, data, getenv)
	if err != nil {
		return settings, err
	}
	return settings, settings.RequireConnection()
}

// settingsInCheckout prefers the work tree, so that a change can be tried
// before it is committed. A sparse checkout may have the file only in HEAD.
func settingsInCheckout(checkout *gitrepo.Checkout) ([]byte, error) {
	data, err := readUpTo(filepath.Join(checkout.Root(), config.FileName), config.MaxFileSize+1)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = checkout.ReadAtHead(config.FileName)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Usage, "%s cannot be read (%w)", config.FileName, err).WithCure("make it a readable file, or remove it")
	}
	return data, nil
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func settingsOnServer(ctx context.Context, getenv func(string) string, commit string) ([]byte, error) {
	settings, err := connectable(nil, getenv)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	client, _, err := connect(ctx, settings, guard.Policy{DryRun: true}, nil)
	if err != nil {
		return nil, err
	}
	// The commit is the pipeline's, whichever repository ADO_REPOSITORY names.
	repository, err := client.Repository(ctx, cmp.Or(getenv("BUILD_REPOSITORY_NAME"), settings.Repository))
	if err != nil {
		return nil, err
	}
	data, err := repository.ReadFile(ctx, commit, config.FileName, config.MaxFileSize+1)
	if errors.Is(err, azdo.ErrNoFile) {
		return nil, nil
	}
	return data, err
}
