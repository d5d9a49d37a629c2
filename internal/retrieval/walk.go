// Package retrieval finds the files and lines of a tree that bear on a query.
//
// It keeps no index: each call reads the text files once, in parallel, and
// remembers only what concerns the query. Binaries, symlinks, submodules and
// files over 1 MiB are skipped. The same tree and query give the same answer.
package retrieval

import (
	"context"
	"errors"
	"io/fs"
	"runtime"

	"golang.org/x/sync/errgroup"

	"devagent/internal/textfile"
)

const (
	maxFileBytes = 1 << 20
	// maxReaders bounds memory on machines with many cores.
	maxReaders = 8
)

// file is one regular file of a tree.
type file struct {
	path  string
	entry fs.DirEntry
}

// scan calls examine, concurrently, on each text file. It returns the results
// that examine kept, in the order of the walk.
func scan[T any](ctx context.Context, fsys fs.FS, examine func(path, text string) (result T, keep bool)) ([]T, error) {
	files, err := listFiles(ctx, fsys)
	if err != nil {
		return nil, err
	}
	results := make([]*T, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, f := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			text, isText, err := f.read(fsys)
			if !isText {
				return unlessHidden(err)
			}
			if result, keep := examine(f.path, text); keep {
				results[i] = &result
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var kept []T
	for _, result := range results {
		if result != nil {
			kept = append(kept, *result)
		}
	}
	return kept, nil
}

func listFiles(ctx context.Context, fsys fs.FS) ([]file, error) {
	var files []file
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == ".":
			return err
		case err != nil:
			return unlessHidden(err)
		case entry.Type().IsRegular():
			files = append(files, file{path, entry})
		}
		return ctx.Err()
	})
	return files, err
}

func (f file) read(fsys fs.FS) (text string, isText bool, err error) {
	info, err := f.entry.Info()
	if err != nil || info.Size() > maxFileBytes {
		return "", false, err
	}
	data, err := fs.ReadFile(fsys, f.path)
	if err != nil {
		return "", false, err
	}
	text, notText := textfile.Text(data, textfile.Legacy{})
	return text, notText == nil, nil
}

// unlessHidden drops the error for a path that a file system lists but withholds.
func unlessHidden(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
