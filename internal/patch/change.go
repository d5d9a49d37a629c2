package patch

// Mode is a regular file's mode as git writes it.
type Mode string

// The only modes that a patch can hold.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
)

// Change is what becomes of one path. It is stored in proposals, so its JSON
// form is a released format. A rename is two changes: the old path deleted,
// and the new one with RenamedFrom set.
type Change struct {
	Path        string `json:"path"`
	Deleted     bool   `json:"deleted,omitempty"`
	Mode        Mode   `json:"mode,omitempty"`
	Content     []byte `json:"content,omitempty"`
	RenamedFrom string `json:"renamedFrom,omitempty"` // for display only
}

// Paths returns the path of each change.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}
