package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"devagent/internal/sim"
	"devagent/internal/simuser"
)

// cost is what one kind of pass took over all rounds.
type cost struct {
	elapsed time.Duration
	peakKB  int64
}

func (c *cost) run(b *testing.B, dir string, env []string, name string, args ...string) {
	b.Helper()
	program := exec.Command(name, args...)
	program.Dir, program.Env = dir, env
	began := time.Now()
	if output, err := program.CombinedOutput(); err != nil {
		b.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	c.elapsed += time.Since(began)
	c.peakKB = max(c.peakKB, program.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

// BenchmarkPass sets a proposal and an accept against the depth-1 clone that
// a pipeline pays for anyway. docs/performance.md has the method.
func BenchmarkPass(b *testing.B) {
	source, _ := filepath.Abs(cmp.Or(os.Getenv("DEVAGENT_BENCH_REPO"), "../.."))
	server, err := sim.New(sim.Options{Repositories: []sim.Source{{Path: source}}})
	if err != nil {
		b.Fatal(err)
	}
	defer server.Close()
	organization, model := httptest.NewServer(server), httptest.NewServer(newScriptedModel().server)
	defer organization.Close()
	defer model.Close()
	served := server.Describe(organization.URL)
	developer := simuser.User{Organization: served.URL, Project: served.Project, Token: "developer"}
	env := append(isolated(b.TempDir()), "PATH="+os.Getenv("PATH"), "ADO_ORG_URL="+served.URL, "ADO_PROJECT="+served.Project,
		"ADO_REPOSITORY="+served.Repository, "ADO_PAT=agent", "DEVAGENT_MODEL_URL="+model.URL+"/v1", "DEVAGENT_MODEL=scripted")

	var clone, propose, accept cost
	for b.Loop() {
		checkout := b.TempDir()
		clone.run(b, checkout, env, "git", "-c", "http.extraheader=Authorization: Bearer agent", "clone", "-q", "--depth=1", served.CloneURL, ".")
		id, err := developer.CreateItem(b.Context(), "Task", map[string]string{"System.Title": "Report the file and line when a package fails to load"})
		if err != nil {
			b.Fatal(err)
		}
		for _, step := range []struct {
			*cost
			comment, kind string
		}{{&propose, "@devagent please fix this", "proposal"}, {&accept, "@devagent accept", "accepted"}} {
			if _, err := developer.Say(b.Context(), id, step.comment); err != nil {
				b.Fatal(err)
			}
			step.run(b, checkout, env, binary, "run")
			if err := lastReplyIs(b.Context(), developer, id, step.kind); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, c := range map[string]cost{"propose": propose, "accept": accept} {
		b.ReportMetric(c.elapsed.Seconds()/float64(b.N), name+"-s")
		b.ReportMetric(float64(c.elapsed)/float64(clone.elapsed), name+"/clone")
		b.ReportMetric(float64(c.peakKB)/1024, name+"-MB")
	}
}

func lastReplyIs(ctx context.Context, reader simuser.User, id int, kind string) error {
	comments, err := reader.Comments(ctx, id)
	if err == nil && !strings.Contains(comments[len(comments)-1].Text, "[devagent/1 "+kind) {
		return fmt.Errorf("the last comment is no %s: %s", kind, comments[len(comments)-1].Text)
	}
	return err
}
