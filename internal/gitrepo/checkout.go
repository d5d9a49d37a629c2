package gitrepo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"devagent/internal/fault"
)

const (
	// maxSymbolicRefs is as many as git itself follows.
	maxSymbolicRefs = 5
	// maxObjectDirs ends a circle of alternates.
	maxObjectDirs = 32
)

// Checkout is a repository on disk, of which only HEAD and the objects are read.
// It may be shallow, detached, sparse, partial, bare or a linked work tree.
type Checkout struct {
	root       string
	gitDir     string // holds HEAD
	commonDir  string // holds the rest; differs in a linked work tree
	objectDirs []string
}

// OpenCheckout opens the repository that dir is in.
func OpenCheckout(dir string) (*Checkout, error) {
	start, err := realPath(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noRepository("the folder " + dir + " does not exist")
	}
	if info, _ := os.Stat(start); err != nil || info == nil || !info.IsDir() {
		return nil, noRepository(dir + " is not a folder that can be read")
	}
	for root := start; ; root = filepath.Dir(root) {
		dotGit := filepath.Join(root, ".git")
		linked, isLink := strings.CutPrefix(readText(dotGit), "gitdir: ")
		if isLink {
			dotGit = resolve(root, linked)
		}
		for _, gitDir := range []string{dotGit, root} {
			if c, ok := checkoutAt(root, gitDir); ok {
				return c.ifSupported()
			}
		}
		if isLink || root == filepath.Dir(root) {
			return nil, noRepository("the folder " + start + " is not a git repository")
		}
	}
}

// Root is the top of the work tree, or a bare repository's own folder.
func (c *Checkout) Root() string { return c.root }

// ReadAtHead returns a file as HEAD's commit has it, whatever the work tree
// holds. The error is [fs.ErrNotExist] only if the commit has no such file, or
// there is no commit yet.
func (c *Checkout) ReadAtHead(name string) ([]byte, error) {
	objects := newStore(c.objectDirs)
	defer func() { _ = objects.close() }()
	found, err := c.findAtHead(objects, path.Clean(filepath.ToSlash(name)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &fault.Error{Cause: "the checked-out commit has no file " + name, Err: fs.ErrNotExist}
	case err != nil, found.fileMode().IsRegular() && !objects.has(found.hash):
		return nil, fault.New(fault.Lasting, "the checkout in %s lacks the objects of %s", c.root, name).
			WithCure("add that file to the sparse checkout, or check the repository out again")
	}
	return readFile(objects, name, found)
}

func (c *Checkout) findAtHead(objects *store, name string) (entry, error) {
	head, err := c.head()
	if err != nil {
		return entry{}, err
	}
	root, _, err := readCommit(objects, head)
	if err != nil {
		return entry{}, err
	}
	return descend(root, name, func(hash plumbing.Hash) (tree, error) { return readTree(objects, hash) })
}

func (c *Checkout) head() (plumbing.Hash, error) {
	value := readText(filepath.Join(c.gitDir, "HEAD"))
	for range maxSymbolicRefs {
		if ref, symbolic := strings.CutPrefix(value, "ref:"); symbolic {
			if value = c.readRef(strings.TrimSpace(ref)); value == "" {
				return plumbing.ZeroHash, fs.ErrNotExist
			}
		}
	}
	return parseHash(value)
}

func (c *Checkout) readRef(ref string) string {
	if value := readText(filepath.Join(c.commonDir, ref)); value != "" {
		return value
	}
	for line := range strings.Lines(readText(filepath.Join(c.commonDir, "packed-refs"))) {
		if hash, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
			return hash
		}
	}
	return ""
}

func checkoutAt(root, gitDir string) (*Checkout, bool) {
	commonDir := resolve(gitDir, readText(filepath.Join(gitDir, "commondir")))
	objects := filepath.Join(commonDir, "objects")
	if info, err := os.Stat(objects); err != nil || !info.IsDir() || readText(filepath.Join(gitDir, "HEAD")) == "" {
		return nil, false
	}
	return &Checkout{root, gitDir, commonDir, withAlternates(objects)}, true
}

// withAlternates lists an objects folder and all those that it borrows from.
func withAlternates(objects string) []string {
	dirs := []string{objects}
	for i := 0; i < min(len(dirs), maxObjectDirs); i++ {
		for line := range strings.Lines(readText(filepath.Join(dirs[i], "info", "alternates"))) {
			if dir := resolve(dirs[i], strings.TrimSpace(line)); !strings.HasPrefix(line, "#") && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// ifSupported refuses the two extensions that change how objects and HEAD are stored.
func (c *Checkout) ifSupported() (*Checkout, error) {
	config := gitconfig.New()
	// What was read before a line that go-git cannot parse is kept, and git writes extensions early.
	_ = gitconfig.NewDecoder(strings.NewReader(readText(filepath.Join(c.commonDir, "config")))).Decode(config)
	for _, extension := range []struct{ name, supported string }{{"objectFormat", "sha1"}, {"refStorage", "files"}} {
		if value := config.Section("extensions").Option(extension.name); value != "" && value != extension.supported {
			return nil, fault.New(fault.Usage, "the repository in %s has extensions.%s set to %s, which devagent cannot read", c.root, extension.name, value).
				WithCure("point --repo-dir at a clone that uses %s", extension.supported)
		}
	}
	return c, nil
}

func noRepository(cause string) error {
	return &fault.Error{Kind: fault.Usage, Cause: cause, Cure: "point --repo-dir at a checkout of the repository", Err: ErrNoRepository}
}

func realPath(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// resolve reads target as git does: relative to base, unless it is absolute.
func resolve(base, target string) string {
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(base, target)
}

// readText returns one of git's small, optional files, or "" for none.
func readText(name string) string {
	content, _ := os.ReadFile(name)
	return strings.TrimSpace(string(content))
}
