package patch

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// version is what a path holds at one time.
type version struct {
	path    string
	mode    Mode
	content []byte
}

func (v *version) sameAs(other *version) bool {
	if v == nil || other == nil {
		return v == other
	}
	return v.mode == other.mode && bytes.Equal(v.content, other.content)
}

// result returns what the change leaves at its path: nil after a deletion.
func (c Change) result() *version {
	if c.Deleted {
		return nil
	}
	return &version{c.Path, c.Mode, c.Content}
}

// nearest returns the entry at name or, if something other than a folder is in
// the way, that entry; at says which. The entry is nil if there is nothing.
func nearest(tree fs.FS, name string) (entry fs.DirEntry, at string, err error) {
	at = "."
	for part := range strings.SplitSeq(name, "/") {
		entries, err := fs.ReadDir(tree, at)
		if err != nil {
			return nil, "", fmt.Errorf("cannot list %q: %w", at, err)
		}
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part })
		if i < 0 {
			return nil, "", nil
		}
		if entry, at = entries[i], path.Join(at, part); !entry.IsDir() {
			break
		}
	}
	return entry, at, nil
}

// readVersion returns the file at name, or nil if there is none or a folder.
// It refuses links, submodules, what lies beneath them, and oversized files.
func readVersion(tree fs.FS, name string) (*version, error) {
	entry, at, err := nearest(tree, name)
	switch {
	case err != nil || entry == nil || entry.IsDir():
		return nil, err
	case entry.Type()&fs.ModeSymlink != 0:
		return nil, untouchable(at, "a symbolic link")
	case !entry.Type().IsRegular():
		return nil, untouchable(at, "a submodule")
	case at != name:
		return nil, nil
	}
	info, err := entry.Info()
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", name, err)
	}
	if info.Size() > MaxFileSize {
		return nil, tooLarge(name)
	}
	file := &version{path: name, mode: Regular}
	if info.Mode()&0o100 != 0 {
		file.mode = Executable
	}
	if file.content, err = fs.ReadFile(tree, name); err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", name, err)
	}
	return file, nil
}

// transition takes one file from its old version to its new one. Either may be
// nil, and their paths differ in a rename.
type transition struct{ old, new *version }

func (t transition) path() string {
	if t.new != nil {
		return t.new.path
	}
	return t.old.path
}

func (t transition) status() Status {
	switch {
	case t.old == nil:
		return Added
	case t.new == nil:
		return Deleted
	case t.old.path != t.new.path:
		return Renamed
	default:
		return Modified
	}
}

// changes is the inverse of [transitions].
func (t transition) changes() []Change {
	if t.new == nil {
		return []Change{{Path: t.old.path, Deleted: true}}
	}
	written := Change{Path: t.new.path, Mode: t.new.mode, Content: t.new.content}
	if t.status() != Renamed {
		return []Change{written}
	}
	written.RenamedFrom = t.old.path
	return []Change{{Path: t.old.path, Deleted: true}, written}
}

// transitions pairs each change with what it replaces, in order of path and
// without the changes that change nothing. RenamedFrom counts only where it
// joins a new file to a deletion that no other file has claimed.
func transitions(base fs.FS, changes []Change) ([]transition, error) {
	changes = sortedByPath(changes)
	olds := make(map[string]*version, len(changes))
	unclaimed := map[string]*version{}
	for _, change := range changes {
		if _, twice := olds[change.Path]; twice {
			return nil, malformed(change.Path, "is listed twice")
		}
		old, err := readVersion(base, change.Path)
		if err != nil {
			return nil, err
		}
		if olds[change.Path] = old; change.Deleted && old != nil {
			unclaimed[change.Path] = old
		}
	}
	var all []transition
	for _, change := range changes {
		t := transition{olds[change.Path], change.result()}
		if t.new == nil || t.new.sameAs(t.old) {
			continue
		}
		if t.old == nil {
			t.old = unclaimed[change.RenamedFrom]
			delete(unclaimed, change.RenamedFrom)
		}
		all = append(all, t)
	}
	for _, old := range unclaimed {
		all = append(all, transition{old: old})
	}
	slices.SortFunc(all, func(a, b transition) int { return strings.Compare(a.path(), b.path()) })
	return all, nil
}

func changesOf(all []transition) []Change {
	var changes []Change
	for _, t := range all {
		changes = append(changes, t.changes()...)
	}
	return sortedByPath(changes)
}

func sortedByPath(changes []Change) []Change {
	return slices.SortedFunc(slices.Values(changes), func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}
