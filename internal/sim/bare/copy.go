package bare

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Copy makes a repository with the branches and tags of the one at path,
// which is only read. The source's HEAD becomes the default branch.
func (s *Store) Copy(path string) (*Repo, error) {
	source, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot find %s: %w", path, err)
	}
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the top folder of a git repository", path)
	}
	dir, err := os.MkdirTemp(s.root, "*.git")
	if err != nil {
		return nil, fmt.Errorf("cannot make room for a copy of %s: %w", path, err)
	}
	_, err = s.output(s.root, "clone", "--quiet", "--bare", "--no-hardlinks", "--dissociate", "--template=", "--", source, dir)
	if failed, ok := errors.AsType[*failure](err); ok {
		return nil, fmt.Errorf("git cannot copy %s (%s); name the top folder of a git repository", path, failed.stderr)
	}
	repo := &Repo{store: s, Dir: dir}
	if repo.lacksObjects() {
		return nil, fmt.Errorf("%s is a partial clone that lacks some of its files; clone it again without --filter", path)
	}
	if repo.Head, err = repo.git("symbolic-ref", "--quiet", "HEAD"); answeredNo(err) {
		err = repo.attachHead(source)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot choose a default branch for %s: %w", path, err)
	}
	return repo, nil
}

// lacksObjects walks the history only where a promisor pack hints at gaps.
func (r *Repo) lacksObjects() bool {
	packs, _ := os.ReadDir(filepath.Join(r.Dir, "objects", "pack")) // no folder, no hint
	for _, pack := range packs {
		if filepath.Ext(pack.Name()) == ".promisor" {
			_, err := r.git("rev-list", "--objects", "--all", "--quiet")
			return err != nil
		}
	}
	return false
}

// attachHead gives a detached HEAD a branch, named if possible after the
// remote branch that a pipeline agent checked out.
func (r *Repo) attachHead(source string) error {
	remote, err := r.store.output(source, "for-each-ref", "--points-at=HEAD", "--format=%(refname:lstrip=3)", "refs/remotes")
	if err != nil {
		return err
	}
	for _, name := range append(strings.Fields(remote), "main", "detached") {
		if name == "HEAD" || IsHash(name) {
			continue
		}
		r.Head = "refs/heads/" + name
		if err = r.Move(r.Head, Zero, "HEAD"); err == nil {
			_, err = r.git("symbolic-ref", "HEAD", r.Head)
			break
		}
	}
	return err
}
