package sim_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"devagent/internal/sim"
)

func TestBadToken(t *testing.T) {
	bothWays(t, sim.Switches{SuppressGives401: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		for _, token := range []string{"", "expired", sim.Group} {
			w.call(token, "GET", wit+"/workitems/1", nil).refused(203, "Sign In")
			w.call(token, "POST", wit+"/wiql", object{}).refused(203, "Sign In")
			w.call(token, "OPTIONS", "/_apis", nil).refused(203, "Sign In")
			w.call(token, "PATCH", wit+"/workitems/1", []op{}).refused(401, "TF400813")
		}
		request := w.request("expired", "GET", "/_apis/projects", nil)
		request.Header.Set("X-TFS-FedAuthRedirect", "Suppress")
		equal(t, w.send(request).status, pick(on, 401, 203))
	})
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	w := start(t, sim.Switches{})
	w.newTask()
	projectID := w.get("/_apis/projects").has("value/*/name", "[Shop 3.0]").at("value/0/id")
	for _, path := range []string{"/_apis/wit/workitems/1", "/SHOP%203.0/_APIS/WIT/WORKITEMS/1/", "/" + projectID + "/_apis/wit/workItems/1"} {
		w.get(path).has("url", w.URL+"/"+projectID+"/_apis/wit/workItems/1")
	}
	w.post("/Shop%203.0/Maintainers/_apis/wit/wiql", object{"query": selectIDs}).has()

	w.post("/Shop%203.0/Nobody/_apis/wit/wiql", object{}).refused(404, "TeamNotFoundException")
	w.get("/Shop%25203.0/_apis/wit/workitems/1").refused(404, "TF200016")
	w.get("/_apis/wit/workitems/1/comments").refused(404, "no route")
	w.get(wit+"/nothing").refused(404, "no route")
	w.get("/../Other/_apis/projects").refused(404, "no route")
	w.call("agent", "PUT", wit+"/workitems/1", nil).refused(405, "PUT")
	w.get(wit+"/workitems/1?colour=red").refused(400, "colour")
	w.get(wit+"/workitems/one").refused(400, "'one'")
	w.get(wit+"/workitems/1?$expand=most").refused(400, "'most'")
	w.call("agent", "PATCH", wit+"/workitems/1", object{}).refused(415, "application/json-patch+json")
	w.post(wit+"/wiql", "text").refused(400, "body")
}

func TestAPIVersions(t *testing.T) {
	bothWays(t, sim.Switches{OnPremises: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		comments := w.newTask() + "/comments"
		w.get(comments + "?api-version=7.1-preview.3").has()
		w.get(comments+"?api-version=7.1-preview.4").refusedIf(on, 400, "out of range")
		w.get(comments+"?api-version=7.2-preview").refusedIf(on, 400, "out of range")
		w.get(comments+"?api-version=7.1").refused(400, "-preview flag")
		w.get(comments+"?api-version=latest").refused(400, "Invalid api version")
		w.get(comments+"?api-version=").refused(400, "No api-version")
	})
}

func TestRepliesFollowTheHostAndTheClock(t *testing.T) {
	t.Parallel()
	w := start(t, sim.Switches{})
	request := w.request("", "GET", "/_apis/ResourceAreas", nil)
	request.Host = "proxy.example:81"
	request.Header.Set("Authorization", "Bearer reviewer")
	request.Header.Set("X-TFS-Session", "mine")
	r := w.send(request).has("value/0/locationUrl", "http://proxy.example:81/tfs/Main%20Collection/")
	equal(t, r.header.Get("Date"), w.now().Format(http.TimeFormat))
	equal(t, r.header.Get("X-TFS-Session"), "mine")
	equal(t, len(r.header.Get("ActivityId")), 36)
}

func TestFaultsAndTheRequestLog(t *testing.T) {
	t.Parallel()
	w := start(t, sim.Switches{})
	item := w.newTask()
	w.Inject(sim.Fault{Method: "POST", PathContains: "/COMMENTS", Skip: 1, Times: 2, Effect: sim.Refuse(503)})
	for _, refused := range []bool{false, true, true, false} {
		w.comment(item, "hello").refusedIf(refused, 503, "<html>")
	}

	w.Inject(sim.Fault{Effect: sim.LoseReply})
	if reply, err := w.client.Do(w.request("agent", "POST", item+"/comments", object{"text": "lost"})); err == nil {
		t.Error("the reply arrived:", reply.Status, reply.Body.Close())
	}
	w.get(item+"/comments").has("comments/*/text", "[lost hello hello]")

	w.Inject(sim.Fault{Token: "agent", Times: sim.Always, Effect: sim.Throttle(1500 * time.Millisecond)})
	w.comment(item, "another identity").has()
	w.get(item).refused(429, "TF400733")
	equal(t, w.get(item).header.Get("Retry-After"), "2")
	w.ClearFaults()

	w.Inject(sim.Fault{Effect: sim.SlowDown(time.Second)})
	equal(t, w.query("").has().header.Get("Retry-After"), "1")

	w.Inject(sim.Fault{Method: "PATCH", Effect: sim.Before(func() { w.comment(item, "first").has() })})
	w.patch(item, testRev(5), add(tags, "late")).refused(412, "value 6")

	var log strings.Builder
	for _, r := range w.Requests() {
		fmt.Fprint(&log, r.Status, pick(r.Write, "w ", " "))
	}
	equal(t, log.String(), "200w 200w 503w 503w 200w 0w 200 200w 429 429 200 412w 200w ")
	equal(t, w.Requests()[6], sim.Request{
		Token: "agent", Method: "GET", Path: "/tfs/Main Collection/Shop 3.0/_apis/wit/workitems/1/comments", Query: "api-version=7.1-preview", Status: 200,
	})
}
