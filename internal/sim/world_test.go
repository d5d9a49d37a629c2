package sim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"devagent/internal/sim"
	"devagent/internal/sim/conform"
)

// Names with spaces and dots, so that every test checks escaping.
const (
	collection = "/tfs/Main Collection"
	project    = "Shop 3.0"
	repoName   = "Web App"

	wit     = "/Shop%203.0/_apis/wit"
	repoAPI = "/Shop%203.0/_apis/git/repositories/Web%20App"
	absent  = "<nil>"
)

type object = map[string]any

// world is a simulator behind the OpenAPI check, with a clock that moves only when told.
type world struct {
	*sim.Server
	sim.Description
	t       *testing.T
	client  *http.Client
	elapsed atomic.Int64

	mu         sync.Mutex
	violations []error
}

func start(t *testing.T, switches sim.Switches, sources ...sim.Source) *world {
	t.Helper()
	w := &world{t: t}
	w.Server = must(sim.New(sim.Options{Collection: collection + "/", Project: project, Repositories: sources, Switches: switches, Now: w.now}))
	server := httptest.NewServer(must(conform.Middleware("../../testdata/openapi", collection, w.Server, func(err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.violations = append(w.violations, err)
	})))
	w.Description, w.client = w.Describe(server.URL), server.Client()
	t.Cleanup(func() {
		server.Close()
		equal(t, fmt.Sprint(w.takeViolations()), "[]")
		equal(t, w.Close(), nil)
	})
	return w
}

// bothWays runs a test with a switch off, then on.
func bothWays(t *testing.T, switches sim.Switches, test func(t *testing.T, switches sim.Switches, on bool)) {
	t.Parallel()
	t.Run("off", func(t *testing.T) { test(t, sim.Switches{}, false) })
	t.Run("on", func(t *testing.T) { test(t, switches, true) })
}

func (w *world) now() time.Time {
	return time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC).Add(time.Duration(w.elapsed.Load()))
}

func (w *world) wait(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) takeViolations() []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.violations
	w.violations = nil
	return taken
}

// request builds a call. A body of []op is a JSON Patch, one of []byte is sent as it is.
func (w *world) request(token, method, path string, body any) *http.Request {
	if !strings.Contains(path, "api-version") {
		path += pick(strings.Contains(path, "?"), "&", "?") + "api-version=7.1-preview"
	}
	content, contentType := must(json.Marshal(body)), "application/json"
	switch body := body.(type) {
	case nil:
		content = nil
	case []op:
		contentType = "application/json-patch+json"
	case []byte:
		content, contentType = body, "application/octet-stream"
	}
	request := must(http.NewRequest(method, w.URL+path, bytes.NewReader(content)))
	request.SetBasicAuth("", token)
	request.Header.Set("Content-Type", contentType)
	return request
}

func (w *world) send(request *http.Request) response {
	w.t.Helper()
	reply, err := w.client.Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer reply.Body.Close()
	r := response{t: w.t, status: reply.StatusCode, header: reply.Header, body: string(must(io.ReadAll(reply.Body)))}
	_ = json.Unmarshal([]byte(strings.TrimPrefix(r.body, "\uFEFF")), &r.value) // not every reply is JSON
	for _, violation := range w.takeViolations() {
		// A request that the simulator refuses may well break the description too.
		if r.status < http.StatusBadRequest || strings.Contains(violation.Error(), ": reply: ") {
			w.t.Error(violation)
		}
	}
	return r
}

func (w *world) call(token, method, path string, body any) response {
	w.t.Helper()
	return w.send(w.request(token, method, path, body))
}

func (w *world) get(path string) response {
	w.t.Helper()
	return w.call("agent", "GET", path, nil)
}

func (w *world) post(path string, body any) response {
	w.t.Helper()
	return w.call("agent", "POST", path, body)
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   string
	value  any
}

// at prints the value at a path such as "value/0/id". "*" maps over a list and "#" counts it.
func (r response) at(path string) string { return fmt.Sprint(walk(r.value, strings.Split(path, "/"))) }

func walk(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	values, isList := value.([]any)
	switch {
	case !isList:
		members, _ := value.(object)
		return walk(members[path[0]], path[1:])
	case path[0] == "#":
		return len(values)
	case path[0] == "*":
		var all []any
		for _, value := range values {
			all = append(all, walk(value, path[1:]))
		}
		return all
	}
	return walk(values[must(strconv.Atoi(path[0]))], path[1:])
}

// has wants a success, and takes pairs of a path and the value there.
func (r response) has(pairs ...any) response {
	r.t.Helper()
	if r.status != http.StatusOK && r.status != http.StatusCreated {
		r.t.Fatalf("status %d: %.400s", r.status, r.body)
	}
	for i := 0; i < len(pairs); i += 2 {
		if got, want := r.at(pairs[i].(string)), fmt.Sprint(pairs[i+1]); got != want {
			r.t.Errorf("%s is %.400q, want %.400q", pairs[i], got, want)
		}
	}
	return r
}

func (r response) refused(status int, text string) {
	r.t.Helper()
	if r.status != status || !strings.Contains(r.body, text) {
		r.t.Errorf("got %d %.400s, want %d with %q", r.status, r.body, status, text)
	}
}

// refusedIf wants a refusal if the condition holds, and otherwise a success.
func (r response) refusedIf(condition bool, status int, text string) {
	r.t.Helper()
	if condition {
		r.refused(status, text)
	} else {
		r.has()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want it to hold %q", got, want)
	}
}
