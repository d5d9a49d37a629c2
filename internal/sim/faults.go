package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Always is the value of Times that keeps a fault in force until ClearFaults.
const Always = -1

// Fault makes something go wrong for the requests that match it. Empty
// conditions match everything.
type Fault struct {
	Token        string
	Method       string
	PathContains string // in the unescaped path, in any letter case
	Skip         int    // matching requests to let through first
	Times        int    // requests to affect; 0 means one
	Effect       Effect
}

// Effect handles a request in the simulator's place; next is the simulator.
// No lock is held, so it may call the Server or send it requests.
type Effect func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Inject adds a fault. Where several match, the first added acts first.
func (s *Server) Inject(fault Fault) {
	if fault.Effect == nil {
		panic("sim: a Fault needs an Effect")
	}
	if fault.Times == 0 {
		fault.Times = 1
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) withFaults(request Request, handler http.Handler) http.Handler {
	for _, fault := range slices.Backward(s.faults) {
		if fault.strikes(request) {
			next := handler
			handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault.Effect(w, r, next) })
		}
	}
	return handler
}

func (f *Fault) strikes(request Request) bool {
	switch {
	case f.Times == 0,
		f.Token != "" && f.Token != request.Token,
		f.Method != "" && !strings.EqualFold(f.Method, request.Method),
		!strings.Contains(strings.ToLower(request.Path), strings.ToLower(f.PathContains)):
		return false
	case f.Skip > 0:
		f.Skip--
		return false
	case f.Times > 0:
		f.Times--
	}
	return true
}

// Refuse answers with a gateway's HTML error page and changes nothing.
func Refuse(status int) Effect {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		writePage(w, status, fmt.Sprintf("%d %s", status, http.StatusText(status)))
	}
}

// LoseReply is the Effect that serves the request and then drops the connection.
func LoseReply(_ http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(discard{}, r)
	panic(http.ErrAbortHandler)
}

// Throttle answers 429 with Retry-After and changes nothing.
func Throttle(retryAfter time.Duration) Effect {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		setRateLimit(w.Header(), retryAfter)
		writeError(w, failf(http.StatusTooManyRequests, "RequestBlockedException",
			"TF400733: The request has been canceled: Request was blocked due to exceeding usage of resource 'Core'."))
	}
}

// SlowDown serves the request and adds Retry-After, as the service does before it blocks.
func SlowDown(retryAfter time.Duration) Effect {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		setRateLimit(w.Header(), retryAfter)
		next.ServeHTTP(w, r)
	}
}

// Before runs action and then serves the request: a way to stage a race.
func Before(action func()) Effect {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		action()
		next.ServeHTTP(w, r)
	}
}

func setRateLimit(header http.Header, retryAfter time.Duration) {
	header.Set("Retry-After", strconv.Itoa(int((retryAfter+time.Second-1)/time.Second)))
	header.Set("X-RateLimit-Resource", "Core")
	header.Set("X-RateLimit-Limit", "200")
	header.Set("X-RateLimit-Remaining", "0")
}

type discard struct{}

func (discard) Header() http.Header            { return http.Header{} }
func (discard) Write(data []byte) (int, error) { return len(data), nil }
func (discard) WriteHeader(int)                {}
