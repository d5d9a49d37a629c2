package sim

import (
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// These limits take too many requests to reach, so the state is put there directly.
func TestDistantLimits(t *testing.T) {
	t.Parallel()
	const (
		query = `{"query":"SELECT [System.Id] FROM WorkItems"}`
		tag   = `[{"op":"add","path":"/fields/System.Tags","value":"new"}]`
	)
	items := func(s *Server) { s.items = slices.Repeat(s.items, 20_001) }
	revisions := func(n int) func(*Server) {
		return func(s *Server) { s.items[0].revisions = slices.Repeat(s.items[0].revisions, n) }
	}
	definitions := func(s *Server) {
		for i := range 150_000 {
			s.tags[strconv.Itoa(i)] = tagDefinition{}
		}
	}
	for _, tc := range []struct {
		switches                 Switches
		fill                     func(*Server)
		method, path, body, want string
	}{
		{Switches{}, items, post, "wiql?", query, "VS402337"},
		{Switches{}, items, post, "wiql?$top=1", query, `"workItems":[{"id":1,`},
		{Switches{TopKeepsQueryLimit: true}, items, post, "wiql?$top=1", query, "VS402337"},
		{Switches{}, revisions(9_999), patch, "workitems/1?", tag, `"rev":10000`},
		{Switches{}, revisions(10_000), patch, "workitems/1?", tag, "10000 revisions"},
		{Switches{}, revisions(10_000), post, "workitems/1/comments?", `{"text":"a"}`, "10000 revisions"},
		{Switches{}, definitions, patch, "workitems/1?", tag, "150000 tags"},
	} {
		s, err := New(Options{Switches: tc.switches})
		if err != nil {
			t.Fatal(err)
		}
		send := func(method, path, body string) string {
			request := httptest.NewRequest(method, "/sim/Demo/_apis/wit/"+path+"&api-version=7.1-preview", strings.NewReader(body))
			request.SetBasicAuth("", "agent")
			request.Header.Set("Content-Type", either(body[0] == '[', "application/json-patch+json", "application/json"))
			got := httptest.NewRecorder()
			s.ServeHTTP(got, request)
			return got.Body.String()
		}
		send(post, "workitems/$Task?", `[{"op":"add","path":"/fields/System.Title","value":"a"}]`)
		tc.fill(s)
		if got := send(tc.method, tc.path, tc.body); !strings.Contains(got, tc.want) {
			t.Errorf("%s %s gives %.300s, want %s", tc.method, tc.path, got, tc.want)
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	}
}
