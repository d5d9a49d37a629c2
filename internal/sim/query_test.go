package sim_test

import (
	"strings"
	"testing"
	"time"

	"devagent/internal/sim"
)

const selectIDs = "SELECT [System.Id] FROM WorkItems "

func (w *world) query(clauses string) response {
	w.t.Helper()
	return w.post(wit+"/wiql?timePrecision=true", object{"query": selectIDs + clauses})
}

func (w *world) finds(clauses, want string) {
	w.t.Helper()
	if got := w.query(clauses).has().at("workItems/*/id"); got != want {
		w.t.Errorf("%s finds %s, want %s", clauses, got, want)
	}
}

func TestQueries(t *testing.T) {
	t.Parallel()
	w := start(t, sim.Switches{})
	first := w.newTask(add(tags, "devagent:working; ui"), add(area, project+`\Web\Cart`), add("/fields/System.AssignedTo", "Reviewer"))
	w.newTask(add(area, project+`\Website`), add("/fields/System.Description", "<p>Totals&nbsp;are <b>wrong</b></p>"))
	w.post(wit+"/workitems/$Bug", []op{add(title, "It's broken")}).has()
	w.wait(25 * time.Hour)
	w.comment(first, "<div>@devagent&nbsp;fix the cart</div>").has()
	w.patch(wit+"/workitems/3", add(state, "Closed")).has()

	for clauses, want := range map[string]string{
		"WHERE [System.TeamProject] = 'shop 3.0'":                                    "[1 2 3]",
		"WHERE [System.TeamProject] = 'Other'":                                       "[]",
		"where [State] <> 'closed' order by [System.Id] desc":                        "[2 1]",
		"WHERE Id = 1 OR Id = 2 AND Id = 3":                                          "[1]",
		"WHERE (Id = 1 OR Id = 2) AND NOT Id = 1":                                    "[2]",
		"WHERE Id >= 2 AND Id < 3 AND Id != -1":                                      "[2]",
		"WHERE [System.WorkItemType] IN ('Bug', 'Epic')":                             "[3]",
		"WHERE [System.State] NOT IN ('Closed', 'Removed')":                          "[1 2]",
		`WHERE [System.AreaPath] UNDER 'Shop 3.0\web'`:                               "[1]",
		`WHERE [System.AreaPath] NOT UNDER 'Shop 3.0\Web'`:                           "[2 3]",
		"WHERE [System.AreaPath] = 'Shop 3.0'":                                       "[3]",
		"WHERE [System.AssignedTo] IN ('reviewer@example.com', @me)":                 "[1]",
		"WHERE [System.AssignedTo] = ''":                                             "[2 3]",
		"WHERE [System.AssignedTo] CONTAINS 'view'":                                  "[1]",
		"WHERE [System.ChangedBy] = @Me":                                             "[3]",
		"WHERE [System.Tags] CONTAINS 'DEVAGENT:working'":                            "[1]",
		"WHERE [System.Tags] CONTAINS 'devagent'":                                    "[]",
		"WHERE [System.Title] CONTAINS 't''s bro'":                                   "[3]",
		"WHERE [System.Title] CONTAINS WORDS 'bro'":                                  "[]",
		"WHERE [System.Title] CONTAINS WORDS 'bro*'":                                 "[3]",
		"WHERE [System.Description] CONTAINS WORDS 'totals are wrong'":               "[2]",
		"WHERE [System.History] CONTAINS WORDS '@devagent'":                          "[1]",
		"WHERE [System.History] CONTAINS WORDS 'the' OR History CONTAINS 'div'":      "[]",
		"WHERE [Changed Date] >= '2026-03-05T13:00:00Z' AND System.CommentCount > 0": "[1]",
		"WHERE [System.ChangedDate] < @today - 0":                                    "[2]",
		"ORDER BY [System.State] DESC, [System.ChangedDate] ASC":                     "[2 1 3]",
		"WHERE [System.State] = 'New' ASOF '2026-03-05'":                             "[1 2 3]",
	} {
		w.finds(clauses, want)
	}
	w.post("/_apis/wit/wiql?$top=1", object{"query": selectIDs + "WHERE [System.ChangedDate] = '2026-03-05'"}).
		has("workItems/*/id", "[1]", "asOf", "2026-03-05T13:00:00.001Z")
}

func TestBadQueries(t *testing.T) {
	t.Parallel()
	w := start(t, sim.Switches{})
	for clauses, want := range map[string]string{
		"WHERE [System.Discussion] CONTAINS 'x'":                          "TF51005",
		"WHERE [System.Tags] = 'x'":                                       "operator =",
		"WHERE [System.History] = 'x'":                                    "operator =",
		"WHERE [System.State] UNDER 'x'":                                  "operator UNDER",
		"WHERE [System.State] CONTAINS WORDS 'x'":                         "operator CONTAINS WORDS",
		"WHERE [System.AreaPath] UNDER 'Other'":                           "TF51011",
		"WHERE [System.Id] = 'one'":                                       "TF51004",
		"WHERE [System.ChangedDate] > '0001-01-01T00:00:00Z'":             "TF51004",
		"WHERE [System.Id] IN (@recentMentions)":                          "does not implement",
		"WHERE [System.Title] = 'it's'":                                   "TF51006",
		"WHERE [System.Title] EVER 'x'":                                   "TF51006",
		"ORDER BY [System.History]":                                       "sorted",
		"WHERE History CONTAINS WORDS '" + strings.Repeat("x", 101) + "'": "100 characters",
		strings.Repeat(" ", 32_000):                                       "32000 characters",
	} {
		w.query(clauses).refused(400, want)
	}
	w.post(wit+"/wiql", object{"query": selectIDs + "WHERE [System.ChangedDate] > '2026-01-02T03:04:05Z'"}).refused(400, "date precision")
	w.post("/_apis/wit/wiql", object{"query": selectIDs + "WHERE [System.TeamProject] = @project"}).refused(400, "needs a project")
}

func TestFullTextLag(t *testing.T) {
	bothWays(t, sim.Switches{FullTextLag: time.Minute}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		w.comment(w.newTask(), "@devagent help").has()
		w.finds("WHERE History CONTAINS WORDS 'devagent' OR Title CONTAINS WORDS 'task'", pick(on, "[]", "[1]"))
		w.wait(2 * time.Minute)
		w.finds("WHERE History CONTAINS WORDS 'devagent' AND Title CONTAINS WORDS 'task'", "[1]")
	})
}

func TestFullTextRefusals(t *testing.T) {
	t.Parallel()
	start(t, sim.Switches{NoFullText: true}).query("WHERE History CONTAINS WORDS 'one'").refused(400, "full-text index")
	w := start(t, sim.Switches{NoFullTextPhrases: true})
	w.query("WHERE History CONTAINS WORDS '@one'").has()
	w.query("WHERE History CONTAINS WORDS 'one two'").refused(400, "not valid")
}

func TestProjectMacro(t *testing.T) {
	bothWays(t, sim.Switches{ProjectMacroMatchesNothing: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		w.newTask()
		w.finds("WHERE [System.TeamProject] = @project", pick(on, "[]", "[1]"))
	})
}
