// Package bare keeps the simulator's repositories. They are real bare
// repositories in a temporary folder, and the git program does all the work,
// so that what passes here does not depend on the library the product uses.
package bare

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// commandTimeout bounds one run of git, copying a large repository included.
const commandTimeout = 5 * time.Minute

// settings stand in for the user's and the system's configuration. Every
// folder is safe because only those that the caller names are ever opened.
const settings = `[safe]
	directory = *
[gc]
	auto = 0
[core]
	fsync = none
[receive]
	fsckObjects = true
	autogc = false
[uploadpack]
	allowFilter = true
	allowReachableSHA1InWant = true
`

// Store is a temporary folder of repositories.
type Store struct {
	program string
	root    string
	env     []string
}

// NewStore makes an empty store; Close removes it.
func NewStore() (*Store, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, errors.New("the simulator needs the git program, which is not on the PATH; install git 2.38 or later")
	}
	root, err := os.MkdirTemp("", "devagent-sim-")
	if err != nil {
		return nil, fmt.Errorf("cannot make the simulator's storage: %w", err)
	}
	config := filepath.Join(root, "config")
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make the simulator's storage: %w", err), os.RemoveAll(root))
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(strings.ToUpper(entry), "GIT_")
	})
	env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+config, "GIT_TERMINAL_PROMPT=0",
		"GIT_NO_LAZY_FETCH=1", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	return &Store{program: program, root: root, env: env}, nil
}

// Close removes every repository.
func (s *Store) Close() error { return os.RemoveAll(s.root) }

// invocation is one run of git.
type invocation struct {
	args   []string
	env    []string
	stdin  io.Reader
	stdout io.Writer
}

// failure is a run of git that ended badly.
type failure struct {
	command string
	stderr  string
	err     error
}

func (f *failure) Error() string { return fmt.Sprintf("git %s: %v: %s", f.command, f.err, f.stderr) }
func (f *failure) Unwrap() error { return f.err }

func (s *Store) run(ctx context.Context, dir string, in invocation) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.program, in.args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(s.env, in.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in.stdin, in.stdout, &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		line, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return &failure{command: in.args[0], stderr: line, err: err}
	}
	return nil
}

// output runs git in dir and returns what it printed, less the last newline.
func (s *Store) output(dir string, args ...string) (string, error) {
	var out strings.Builder
	err := s.run(context.Background(), dir, invocation{args: args, stdout: &out})
	return strings.TrimSuffix(out.String(), "\n"), err
}

// answeredNo reports whether git exited with 1, its way of saying "no".
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
