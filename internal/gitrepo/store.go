package gitrepo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// cacheSize keeps a middling repository's text inflated from one search to the next.
const cacheSize = 48 * cache.MiByte

// store reads objects from a checkout's folders and from fetched packs. go-git's
// own storage cannot follow most alternates, and is not safe for concurrent use.
type store struct {
	dirs  []string // objects folders, only read
	cache cache.Object

	mu     sync.Mutex // a pack has one read position
	packs  []*packfile.Packfile
	opened bool // whether packs includes those in dirs
	closed bool
}

func newStore(dirs []string) *store {
	return &store{dirs: dirs, cache: cache.NewObjectLRU(cacheSize)}
}

// add makes a pack's objects readable, and takes over closing it.
func (s *store) add(p pack) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		_ = p.file.Close()
		return
	}
	s.packs = append(s.packs, p.reader(s.cache))
}

func (s *store) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var failures []error
	for _, p := range s.packs {
		failures = append(failures, p.Close())
	}
	s.packs, s.closed = nil, true
	s.cache.Clear()
	return errors.Join(failures...)
}

func (s *store) has(hash plumbing.Hash) bool {
	return s.visit(hash,
		func(*packfile.Packfile, int64) error { return nil },
		func(io.Reader, plumbing.ObjectType, int64) error { return nil },
	) == nil
}

// size reads no more than an object's header, or its delta.
func (s *store) size(hash plumbing.Hash) (size int64, err error) {
	err = s.visit(hash, func(p *packfile.Packfile, offset int64) (err error) {
		size, err = p.GetSizeByOffset(offset)
		return err
	}, func(_ io.Reader, _ plumbing.ObjectType, declared int64) error {
		size = declared
		return nil
	})
	return size, err
}

// read returns a copy of an object's content.
func (s *store) read(want plumbing.ObjectType, hash plumbing.Hash) (content []byte, err error) {
	take := func(r io.Reader, kind plumbing.ObjectType, size int64) error {
		if kind != want {
			return fmt.Errorf("a %s, not a %s", kind, want)
		}
		content = make([]byte, size)
		_, err := io.ReadFull(r, content)
		return err
	}
	err = s.visit(hash, func(p *packfile.Packfile, _ int64) error {
		object, err := p.Get(hash)
		if err != nil {
			return err
		}
		r, err := object.Reader()
		if err != nil {
			return err
		}
		defer r.Close()
		return take(r, object.Type(), object.Size())
	}, take)
	return content, err
}

type (
	packedVisitor func(p *packfile.Packfile, offset int64) error
	looseVisitor  func(content io.Reader, kind plumbing.ObjectType, size int64) error
)

// visit offers each copy of an object until one is taken without an error, so
// that a fetched copy stands in for a damaged one.
func (s *store) visit(hash plumbing.Hash, packed packedVisitor, loose looseVisitor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	s.openPacks()
	failure := plumbing.ErrObjectNotFound
	for _, p := range s.packs {
		if offset, err := p.FindOffset(hash); err == nil {
			if failure = packed(p, offset); failure == nil {
				return nil
			}
		}
	}
	name := hash.String()
	for _, dir := range s.dirs {
		if file, err := os.Open(filepath.Join(dir, name[:2], name[2:])); err == nil {
			if failure = visitLoose(file, loose); failure == nil {
				return nil
			}
		}
	}
	return fmt.Errorf("object %s: %w", name, failure)
}

func visitLoose(file *os.File, visit looseVisitor) error {
	defer file.Close()
	r, err := objfile.NewReader(bufio.NewReader(file))
	if err != nil {
		return err
	}
	defer r.Close()
	kind, size, err := r.Header()
	if err != nil {
		return err
	}
	return visit(r, kind, size)
}

// openPacks skips what it cannot read, since the server has the same objects.
func (s *store) openPacks() {
	if s.opened {
		return
	}
	s.opened = true
	for _, dir := range s.dirs {
		files, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, file := range files {
			if name, isIndex := strings.CutSuffix(file.Name(), ".idx"); isIndex {
				if p, err := openPack(filepath.Join(dir, "pack", name)); err == nil {
					s.packs = append(s.packs, p.reader(s.cache))
				}
			}
		}
	}
}
