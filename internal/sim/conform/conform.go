// Package conform checks REST traffic against Microsoft's OpenAPI files. It is
// for tests: put [Middleware] in front of the simulator, and both the client's
// requests and the simulator's replies must match the published description.
//
// It is stricter than the files, which allow any extra member: here an unknown
// member or parameter is a violation. Every allowance for the ways in which
// the live service departs from them is in differences.go.
package conform

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Middleware passes every request to next unchanged and calls report, perhaps
// from several goroutines, for each violation. The report comes before the
// client has its reply. specDir holds the OpenAPI files, which are read once
// for the life of the process; collection is the simulator's unescaped path.
func Middleware(specDir, collection string, next http.Handler, report func(error)) (http.Handler, error) {
	operations, err := loadOnce(specDir)
	if err != nil {
		return nil, err
	}
	return &checker{operations, segments(collection), next, report}, nil
}

type checker struct {
	operations []*operation
	collection []string
	next       http.Handler
	report     func(error)
}

func (c *checker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	complain := func(part string, err error) {
		if err != nil {
			c.report(fmt.Errorf("%s %s: %s: %w", r.Method, r.URL.RequestURI(), part, err))
		}
	}
	op, path, err := c.route(r)
	complain("route", err)
	if op == nil {
		c.next.ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler) // the client has gone
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	complain("request", op.checkRequest(r, path, body))

	held := &heldReply{ResponseWriter: w, status: http.StatusOK}
	c.next.ServeHTTP(held, r)
	complain("reply", op.checkReply(held.status, w.Header().Get("Content-Type"), held.body.Bytes()))
	w.WriteHeader(held.status)
	_, _ = held.body.WriteTo(w) // a client that has gone needs no reply
}

// route returns the operation and the path after "_apis", or no operation
// for what is not REST or has no description.
func (c *checker) route(r *http.Request) (*operation, []string, error) {
	path := segments(r.URL.EscapedPath())
	for i := range path {
		path[i], _ = url.PathUnescape(path[i]) // EscapedPath is always well formed
	}
	at := slices.IndexFunc(path, func(segment string) bool { return strings.EqualFold(segment, "_apis") })
	if at < 0 {
		return nil, nil, nil
	}
	if at < len(c.collection) || !slices.EqualFunc(path[:len(c.collection)], c.collection, strings.EqualFold) {
		return nil, nil, fmt.Errorf("outside the collection %q", c.collection)
	}
	path = path[at+1:]
	if hasNoSpec(r.Method, path) {
		return nil, nil, nil
	}
	var best *operation
	for _, op := range c.operations {
		if op.matches(r.Method, path) && (best == nil || op.fit(r) > best.fit(r)) {
			best = op
		}
	}
	if best == nil {
		return nil, nil, fmt.Errorf("no operation is described at %q", strings.Join(path, "/"))
	}
	return best, path, nil
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// heldReply keeps a reply back until it has been checked.
type heldReply struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldReply) WriteHeader(status int)         { h.status = status }
func (h *heldReply) Write(data []byte) (int, error) { return h.body.Write(data) }
