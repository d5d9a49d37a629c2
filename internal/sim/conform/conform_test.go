package conform_test

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"devagent/internal/sim/conform"
)

const (
	specs    = "../../../testdata/openapi"
	comments = "/org/p/_apis/wit/workItems/1/comments?api-version=7.1-preview"
	pulls    = "/org/p/_apis/git/repositories/r/pullRequests?api-version=7.1"
	item     = "/org/_apis/wit/workitems/1?api-version=7.1"
)

func TestViolationsAreReportedAndTrafficIsUntouched(t *testing.T) {
	for name, tc := range map[string]struct {
		method, target, contentType, request string
		status                               int
		reply, want                          string
	}{
		"valid":             {method: "POST", target: comments, request: `{"text":"a"}`, reply: `{"id":1,"format":"html","createdBy":{"id":"x"}}`},
		"overload":          {target: comments + "&order=ASC", reply: `{"count":0,"comments":[]}`},
		"refusal":           {target: item, status: 404, reply: `{"message":"m","typeKey":"k"}`},
		"no description":    {target: "/org/_apis/connectionData", reply: `anything`},
		"git":               {target: "/org/p/_git/r/info/refs", reply: `anything`},
		"unknown route":     {target: "/org/_apis/wit/nothing", want: "no operation"},
		"other collection":  {target: "/else/_apis/projects", want: "outside the collection"},
		"no version":        {target: "/org/_apis/wit/workitems/1", reply: `{}`, want: "api-version is missing"},
		"unknown parameter": {target: item + "&top=1", reply: `{}`, want: "top is not described"},
		"bad enumeration":   {target: item + "&$expand=most", reply: `{}`, want: `"most" is not one of`},
		"bad route value":   {target: "/org/_apis/wit/workitems/one?api-version=7.1", reply: `{}`, want: "parameter id"},
		"bad time":          {target: item + "&asOf=yesterday", reply: `{}`, want: "parameter asOf"},
		"request member":    {method: "POST", target: comments, request: `{"body":"a"}`, reply: `{}`, want: `request: at /: property "body"`},
		"request type":      {method: "POST", target: pulls, request: `{"workItemRefs":[{"id":1}]}`, status: 201, reply: `{}`, want: "/workItemRefs/0/id"},
		"patch media type":  {method: "PATCH", target: item, request: `[]`, reply: `{}`, want: "content type"},
		"patch operation": {
			method: "PATCH", target: item, contentType: "application/json-patch+json", request: `[{"op":"set"}]`, reply: `{}`, want: "/0/op",
		},
		"reply member":      {method: "POST", target: comments, request: `{}`, reply: `{"commentId":1}`, want: `reply: at /: property "commentId"`},
		"reply enumeration": {target: pulls, reply: `{"count":1,"value":[{"status":1}]}`, want: "/value/0/status"},
		"reply uuid":        {target: pulls, reply: `{"count":1,"value":[{"repository":{"id":"r"}}]}`, want: "/value/0/repository/id"},
		"reply time":        {target: pulls, reply: `{"count":1,"value":[{"creationDate":"today"}]}`, want: "/value/0/creationDate"},
		"unwrapped list":    {target: pulls, reply: `[]`, want: "must be an object"},
		"reply status":      {method: "POST", target: pulls, request: `{}`, reply: `{}`, want: "200, not 201"},
		"bare refusal":      {target: item, status: 404, reply: `{}`, want: "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			var reported error
			var received []byte
			status := cmp.Or(tc.status, http.StatusOK)
			handler, err := conform.Middleware(specs, "/Org/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				received, _ = io.ReadAll(r.Body)
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				_, _ = io.WriteString(w, tc.reply)
			}), func(err error) { reported = errors.Join(reported, err) })
			if err != nil {
				t.Fatal(err)
			}
			request, got := httptest.NewRequest(tc.method, tc.target, strings.NewReader(tc.request)), httptest.NewRecorder()
			request.Header.Set("Content-Type", cmp.Or(tc.contentType, "application/json"))
			handler.ServeHTTP(got, request)

			if (reported == nil) != (tc.want == "") || reported != nil && !strings.Contains(reported.Error(), tc.want) {
				t.Errorf("reported %v, want %q", reported, tc.want)
			}
			if string(received) != tc.request || got.Code != status || got.Body.String() != tc.reply {
				t.Errorf("traffic changed: sent %q, got %d %q", received, got.Code, got.Body)
			}
		})
	}
}

func TestMissingFilesAreAnError(t *testing.T) {
	if _, err := conform.Middleware(t.TempDir(), "/", http.NotFoundHandler(), func(error) {}); err == nil {
		t.Error("an empty folder was accepted")
	}
}
