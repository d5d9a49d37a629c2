package sim_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"devagent/internal/sim"
)

// checkout runs the real git program, as the agent, in a folder.
type checkout struct {
	t   *testing.T
	dir string
}

func (c checkout) try(args ...string) (string, error) {
	cmd := exec.CommandContext(c.t.Context(), "git", append([]string{
		"-c", "user.name=Developer", "-c", "user.email=developer@example.com", "-c", "http.extraHeader=Authorization: Bearer agent",
	}, args...)...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c checkout) git(args ...string) string {
	c.t.Helper()
	out, err := c.try(args...)
	if err != nil {
		c.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func (c checkout) fails(want string, args ...string) {
	c.t.Helper()
	if out, err := c.try(args...); err == nil || !strings.Contains(out, want) {
		c.t.Errorf("git %v: %v\n%s\nwant a failure with %q", args, err, out, want)
	}
}

func (c checkout) commit(file, content, message string) string {
	c.t.Helper()
	path := filepath.Join(c.dir, file)
	equal(c.t, os.MkdirAll(filepath.Dir(path), 0o755), nil)
	equal(c.t, os.WriteFile(path, []byte(content), 0o644), nil)
	c.git("add", ".")
	c.git("commit", "-m", message)
	return c.git("rev-parse", "HEAD")
}

func emptyCheckout(t *testing.T) checkout {
	c := checkout{t, t.TempDir()}
	c.git("init", "--template=", "--initial-branch=develop")
	return c
}

func clone(t *testing.T, args ...string) checkout {
	c := checkout{t, t.TempDir()}
	c.git(append(append([]string{"clone", "--template="}, args...), ".")...)
	return c
}

// startWithCode serves a repository whose default branch is develop, with feature one commit ahead.
func startWithCode(t *testing.T, switches sim.Switches) (*world, checkout) {
	source := emptyCheckout(t)
	source.commit("src/a b.txt", "one\r\n", "Start")
	source.git("switch", "-c", "feature")
	source.commit("feature.txt", "two\n", "Add a feature\n\nFixes #1")
	source.git("switch", "develop")
	return start(t, switches, sim.Source{Path: source.dir, Name: repoName}), source
}

func (w *world) served() checkout { return checkout{w.t, w.GitDir(repoName)} }

func TestCloneFetchAndPush(t *testing.T) {
	t.Parallel()
	w, source := startWithCode(t, sim.Switches{})
	equal(t, w.CloneURL, w.URL+"/Shop%203.0/_git/Web%20App")
	old := source.git("rev-parse", "HEAD")

	work := clone(t, "--depth=1", "--filter=blob:none", w.CloneURL)
	equal(t, work.git("branch", "--show-current"), "develop")
	pushed := work.commit("new.txt", "new", "Add")
	work.git("push", "origin", "develop", ":feature")
	equal(t, w.served().git("for-each-ref", "--format=%(objectname) %(refname)"), pushed+" refs/heads/develop")
	equal(t, source.git("rev-parse", "HEAD"), old)

	source.git("pull", w.CloneURL)
	equal(t, source.git("rev-parse", "HEAD"), pushed)
	byHash := emptyCheckout(t)
	byHash.git("fetch", "--depth=1", w.CloneURL, old)
	equal(t, byHash.git("show", old+":src/a b.txt"), "one")
	work.fails("rejected", "push", "origin", "HEAD:refs/heads/develop/nested")
}

func TestPushOfACorruptObjectIsRefused(t *testing.T) {
	t.Parallel()
	w, source := startWithCode(t, sim.Switches{})
	path := filepath.Join(t.TempDir(), "commit")
	equal(t, os.WriteFile(path, []byte("tree "+source.git("rev-parse", "HEAD^{tree}")+"\nauthor x\ncommitter x\n\nBad\n"), 0o600), nil)
	source.fails("missingEmail", "push", w.CloneURL, source.git("hash-object", "-w", "-t", "commit", "--literally", path)+":refs/heads/bad")
}

func TestAPushIsFinishedAfterItsClientHangsUp(t *testing.T) {
	t.Parallel()
	w, source := startWithCode(t, sim.Switches{})
	deletion := source.git("rev-parse", "feature") + " " + strings.Repeat("0", 40) + " refs/heads/feature\x00report-status\n"
	request := w.request("agent", "POST", "/shop%203.0/_git/web%20app/git-receive-pack", fmt.Appendf(nil, "%04x%s0000", len(deletion)+4, deletion))
	request.Header.Set("Content-Type", "application/x-git-receive-pack-request")
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	w.ServeHTTP(httptest.NewRecorder(), request.WithContext(gone))
	equal(t, w.served().git("for-each-ref", "--format=%(refname)"), "refs/heads/develop")
}

func TestGitProtocol(t *testing.T) {
	t.Parallel()
	w, source := startWithCode(t, sim.Switches{})
	const repo = "/shop%203.0/_git/web%20app"
	contains(t, w.get(repo+"/info/refs?service=git-upload-pack").body, " HEAD\x00multi_ack thin-pack side-band side-band-64k no-progress "+
		"multi_ack_detailed no-done shallow allow-tip-sha1-in-want filter symref=HEAD:refs/heads/develop\n")
	w.get(repo+"/info/refs").refused(400, "TF401041")

	fetch := func(capabilities string) response {
		want := "want " + source.git("rev-parse", "HEAD") + " " + capabilities + "\n"
		var body bytes.Buffer
		zipped := gzip.NewWriter(&body)
		must(fmt.Fprintf(zipped, "%04x%s00000009done\n", len(want)+4, want))
		equal(t, zipped.Close(), nil)
		request := w.request("agent", "POST", repo+"/git-upload-pack", body.Bytes())
		request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		request.Header.Set("Content-Encoding", "gzip")
		return w.send(request)
	}
	fetch("shallow").refused(400, "TF401041: The Git protocol sent is not as expected (Clients must support multi-ack.)")
	contains(t, fetch("multi_ack").has().body, "PACK")
}

func TestGitAuthentication(t *testing.T) {
	bothWays(t, sim.Switches{GitSignInPage: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w, source := startWithCode(t, switches)
		withPAT := strings.Replace(w.CloneURL, "://", "://anyone:reviewer@", 1)
		contains(t, source.git("-c", "http.extraHeader=", "ls-remote", withPAT), "refs/heads/feature")
		equal(t, w.Requests()[0].Status, http.StatusUnauthorized)
		equal(t, w.call("expired", "GET", "/Shop%203.0/_git/Web%20App/info/refs", nil).status, pick(on, 203, 401))
	})
}

func TestPushPermissionsAndPolicies(t *testing.T) {
	bothWays(t, sim.Switches{PushDenialIs403: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w, source := startWithCode(t, switches)
		w.Protect(repoName, "develop")
		source.fails("TF402455", "push", w.CloneURL, "feature:develop")
		w.Deny("agent", sim.CreateBranch)
		source.fails(pick(on, "403", "TF401027: You need the Git 'CreateBranch' permission"), "push", w.CloneURL, "feature:new")
		source.git("push", "--force", w.CloneURL, "develop:feature")
		w.Deny("agent", sim.Contribute)
		source.fails(pick(on, "403", "'GenericContribute'"), "push", w.CloneURL, "feature")
		equal(t, w.served().git("log", "--all", "--format=%s%d"), "Start (HEAD -> develop, feature)")

		w.Deny("agent", sim.ReadRepository)
		source.fails("TF401019", "ls-remote", w.CloneURL)
		w.get(repoAPI).refused(404, "TF401019")
		w.get("/_apis/git/repositories").has("count", 0)
	})
}
