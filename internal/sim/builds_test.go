package sim_test

import (
	"testing"
	"time"

	"devagent/internal/sim"
)

func TestBuilds(t *testing.T) {
	t.Parallel()
	const builds = "/Shop%203.0/_apis/build/builds"
	w := start(t, sim.Switches{})
	slow := w.StartBuild(7)
	w.FinishBuild(w.StartBuild(8))
	w.wait(time.Hour)
	w.FinishBuild(slow)
	w.StartBuild(7)
	w.post(builds+"/1/tags", []string{"a", "b:c"}).has("value", "[a b:c]")
	w.call("agent", "PUT", builds+"/3/tags/a", nil).has("value", "[a]")
	w.call("agent", "PUT", builds+"/3/tags/b:c", nil).refused(400, "dangerous")
	w.get(builds+"/3").has("status", "inProgress", "finishTime", absent, "definition/id", 7)
	w.get(builds+"/4").refused(404, "BuildNotFoundException")

	for query, want := range map[string]string{
		"queryOrder=startTimeDescending&definitions=7":               "[3 1]",
		"queryOrder=queueTimeAscending&$top=2":                       "[1 2]",
		"tagFilters=a,b:c":                                           "[1]",
		"statusFilter=completed":                                     "[1 2]",
		"minTime=2026-03-04T12:30:00Z":                               "[1]",
		"minTime=2026-03-04T12:30:00Z&queryOrder=startTimeAscending": "[3]",
	} {
		w.get(builds+"?"+query).has("value/*/id", want)
	}

	w.Deny("agent", sim.TagBuilds)
	w.post(builds+"/1/tags", []string{"d"}).refused(403, "Edit build quality")
	w.get(builds+"/1/tags").has("count", 2)
	w.Deny("agent", sim.ReadBuilds)
	w.get(builds).refused(403, "View builds")
}
