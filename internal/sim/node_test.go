package sim_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"

	"devagent/internal/sim"
)

func TestMicrosoftsNodeClient(t *testing.T) {
	t.Parallel()
	node, noNode := exec.LookPath("node")
	_, noClient := os.Stat("../../task/node_modules/azure-devops-node-api")
	if err := errors.Join(noNode, noClient); err != nil {
		pick(os.Getenv("CI") == "", t.Skipf, t.Fatalf)("install Node and run `npm ci --prefix task`: %v", err)
	}
	w, _ := startWithCode(t, sim.Switches{})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	script := exec.CommandContext(ctx, node, "../../task/second-opinion.js", w.URL, project, repoName, "feature")
	script.Env = append(os.Environ(), "NO_PROXY=127.0.0.1")
	out, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	contains(t, string(out), `{"workItem":1,"pullRequest":1}`)
	w.get(wit+"/workitems/1/comments").has("comments/*/createdBy/displayName", "[Developer]")
	w.get(pull+"/workitems").has("value/*/id", "[1]")
}
