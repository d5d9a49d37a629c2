package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"devagent/internal/ci"
	"devagent/internal/config"
	"devagent/internal/fault"
	"devagent/internal/gitrepo"
	"devagent/internal/guard"
)

// readFile returns a file at a repository's root, or [fs.ErrNotExist].
type readFile func(name string) ([]byte, error)

// loadSettings reads the settings of the pipeline's own commit: from the
// checkout or, in a job that has none, through REST. The checkout may be nil.
func loadSettings(ctx context.Context, getenv func(string) string, repoDir string, job ci.Job) (config.Settings, *gitrepo.Checkout, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	checkout, err := gitrepo.OpenCheckout(cmp.Or(repoDir, "."))
	read := inCheckout(checkout)
	if errors.Is(err, gitrepo.ErrNoRepository) && repoDir == "" && job.Commit != "" {
		read, err = onServer(ctx, getenv, job.Commit)
	}
	if err != nil {
		return config.Settings{}, nil, err
	}
	name := config.FileName
	data, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		name = config.OtherFileName
		data, err = read(name)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config.Settings{}, nil, err
	}
	settings, err := connectable(name, data, getenv)
	return settings, checkout, err
}

func connectable(name string, data []byte, getenv func(string) string) (config.Settings, error) {
	settings, err := config.Load(name, data, getenv)
	if err != nil {
		return settings, err
	}
	return settings, settings.RequireConnection()
}

// inCheckout prefers the work tree, so that a change can be tried before it is
// committed. A sparse checkout may have the file only in HEAD.
func inCheckout(checkout *gitrepo.Checkout) readFile {
	return func(name string) ([]byte, error) {
		data, err := readUpTo(filepath.Join(checkout.Root(), name), config.MaxFileSize+1)
		if errors.Is(err, fs.ErrNotExist) {
			data, err = checkout.ReadAtHead(name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.Usage, "%s cannot be read (%w)", name, err).WithCure("make it a readable file, or remove it")
		}
		return data, err
	}
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func onServer(ctx context.Context, getenv func(string) string, commit string) (readFile, error) {
	settings, err := connectable(config.FileName, nil, getenv)
	if err != nil {
		return nil, err
	}
	client, _, err := connect(ctx, settings, guard.Policy{DryRun: true}, nil)
	if err != nil {
		return nil, err
	}
	// The commit is the pipeline's, whichever repository ADO_REPOSITORY names.
	repository, err := client.Repository(ctx, cmp.Or(getenv("BUILD_REPOSITORY_NAME"), settings.Repository))
	if err != nil {
		return nil, err
	}
	return func(name string) ([]byte, error) {
		return repository.ReadFile(ctx, commit, name, config.MaxFileSize+1)
	}, nil
}
