package generate

import (
	"context"
	"fmt"
	"strings"

	"devagent/internal/render"
	"devagent/internal/retrieval"
)

const (
	maxMatches      = 40
	maxMatchBytes   = 240
	maxSimilarFiles = 8
)

func (j *job) searchCode(ctx context.Context, args arguments) finding {
	query := args.Query
	if strings.TrimSpace(query) == "" {
		return j.failure("", "invalid arguments", "query is required")
	}
	matches, err := retrieval.Search(ctx, j.tree, query, maxMatches)
	if err != nil {
		return j.failure(query, "could not be searched", err.Error())
	}
	lines := j.matchLines(matches.Lines, query)
	if len(lines) == 0 {
		return j.similarFiles(ctx, query)
	}
	total, note := matches.Total-(len(matches.Lines)-len(lines)), ""
	if total > len(lines) {
		note = fmt.Sprintf("These are %d of %d matching lines in %s; a longer query finds fewer.", len(lines), total, render.Count(matches.Files, "file"))
	}
	return found(query, render.Count(total, "matching line"), paragraphs(j.block("matches", strings.Join(lines, "\n"), "query", query), note))
}

// matchLines takes each line from its redacted file, because a line alone may
// not look like a secret. A match inside a secret is dropped, or searching
// would spell the secret out.
func (j *job) matchLines(matches []retrieval.Match, query string) []string {
	needle, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(query)), "\n")
	needle = strings.TrimSpace(needle)
	var shown, lines []string
	for i, match := range matches {
		if i == 0 || match.Path != matches[i-1].Path {
			text, _ := j.readRedacted(match.Path) // without text, its matches are dropped
			lines = strings.Split(text, "\n")
		}
		if match.Line <= len(lines) && strings.Contains(strings.ToLower(lines[match.Line-1]), needle) {
			shown = append(shown, fmt.Sprintf("%s:%d: %s", j.prose(match.Path, maxLabelBytes), match.Line, excerpt(lines[match.Line-1], needle)))
		}
	}
	return shown
}

// excerpt shortens a long line to the part around needle.
func excerpt(line, needle string) string {
	if len(line) <= maxMatchBytes {
		return line
	}
	before := prefix(line, max(strings.Index(strings.ToLower(line), needle)-maxMatchBytes/4, 0))
	return "…" + prefix(line[len(before):], maxMatchBytes) + "…"
}

// similarFiles serves a model that searched for a file's name, or by keywords.
func (j *job) similarFiles(ctx context.Context, query string) finding {
	shown := j.block("matches", "No line holds this exact text.", "query", query)
	if ranked, err := retrieval.Rank(ctx, j.tree, prefix(query, maxQueryBytes), maxSimilarFiles); err == nil && len(ranked) > 0 {
		shown = paragraphs(shown, "These files share words with it:", j.rankedBlock(ranked))
	}
	return found(query, "no matches", shown)
}
