// Package ci knows the job that devagent runs in: which run it is, and how to
// write to its log without issuing a job command by accident.
package ci

import (
	"io"
	"regexp"
	"strings"
	"sync"

	"devagent/internal/redact"
	"devagent/internal/render"
)

// jobCommand matches what Azure Pipelines obeys anywhere in a line, and what
// GitHub Actions obeys anywhere or at its start.
var jobCommand = regexp.MustCompile(`(?im)##(?:vso|\[)|^[\s\pZ]*::`)

// Console is the one writer that all output passes. Titles, comments and model
// text are untrusted, so it redacts secrets, spells out control characters and
// breaks up job commands. Each Write must hold whole lines.
type Console struct {
	mu       sync.Mutex
	out      io.Writer
	redactor *redact.Redactor
}

// NewConsole returns a console that writes to out. The redactor may be nil.
func NewConsole(out io.Writer, redactor *redact.Redactor) *Console {
	return &Console{out: out, redactor: redactor}
}

func (c *Console) Write(p []byte) (int, error) {
	text := render.Visible(c.redactor.Text(string(p)))
	text = jobCommand.ReplaceAllStringFunc(text, strings.NewReplacer("##", "# #", "::", ": :").Replace)
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := io.WriteString(c.out, text)
	return len(p), err
}
