package gitrepo

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/memory"

	"devagent/internal/patch"
)

// builder applies changes to a snapshot and collects the objects that they create.
type builder struct {
	base    snapshot
	created *memory.Storage
}

func (b builder) add(kind plumbing.ObjectType, content []byte) plumbing.Hash {
	object := &plumbing.MemoryObject{}
	object.SetType(kind)
	// Memory refuses neither bytes nor any of git's kinds of object.
	_, _ = object.Write(content)
	hash, _ := b.created.SetEncodedObject(object)
	return hash
}

// rewrite returns a folder's entries after the changes, all of whose paths start
// with prefix. Deleted files go first and written files come last, so that a
// folder can take a file's place, and a file a folder's.
func (b builder) rewrite(old tree, prefix string, changes []patch.Change) (tree, error) {
	folder := editedFolder{prefix, slices.Clone(old)}
	var written []patch.Change
	beneath := map[string][]patch.Change{}
	for _, change := range changes {
		switch name, _, nested := strings.Cut(change.Path[len(prefix):], "/"); {
		case nested:
			beneath[name] = append(beneath[name], change)
		case !change.Deleted:
			written = append(written, change)
		case folder.get(name).fileMode().IsRegular():
			folder.remove(name)
		default:
			return nil, badDraft("the patch deletes %s, which is not a file in its base", change.Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(beneath)) {
		if err := b.rewriteSubfolder(&folder, name, beneath[name]); err != nil {
			return nil, err
		}
	}
	for _, change := range written {
		name := change.Path[len(prefix):]
		if current := folder.get(name); current.exists() && !current.fileMode().IsRegular() {
			return nil, badDraft("the patch writes %s, which is %s", change.Path, current.kindName())
		}
		folder.put(entry{string(change.Mode), name, b.add(plumbing.BlobObject, change.Content)})
	}
	return folder.entries, nil
}

func (b builder) rewriteSubfolder(parent *editedFolder, name string, changes []patch.Change) error {
	current := parent.get(name)
	if current.exists() && !current.fileMode().IsDir() {
		return badDraft("the patch changes %s, but %s is %s", changes[0].Path, parent.prefix+name, current.kindName())
	}
	entries, err := b.rewrite(b.base.trees[current.hash], parent.prefix+name+"/", changes)
	if err != nil {
		return err
	}
	parent.remove(name)
	if len(entries) > 0 {
		parent.put(entry{folderMode, name, b.add(plumbing.TreeObject, entries.encode())})
	}
	return nil
}

// editedFolder is a tree being changed.
type editedFolder struct {
	prefix  string
	entries tree
}

func (e entry) exists() bool { return e != entry{} }

func (f *editedFolder) get(name string) entry {
	if at, found := f.entries.search(name); found {
		return f.entries[at]
	}
	return entry{}
}

func (f *editedFolder) remove(name string) {
	if at, found := f.entries.search(name); found {
		f.entries = slices.Delete(f.entries, at, at+1)
	}
}

func (f *editedFolder) put(e entry) {
	f.remove(e.name)
	at, _ := f.entries.search(e.name)
	f.entries = slices.Insert(f.entries, at, e)
}
