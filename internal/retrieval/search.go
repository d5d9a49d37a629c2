package retrieval

import (
	"context"
	"io/fs"
	"strings"

	"devagent/internal/fault"
)

const (
	maxLinesPerFile = 5
	// maxLineBytes is generous, so that a caller can redact a line before shortening it.
	maxLineBytes = 4096
)

// Match is one line that holds the query.
type Match struct {
	Path string
	Line int    // from 1
	Text string // without its line end
}

// Matches is a sample of the matching lines, and how many there are in all.
type Matches struct {
	Lines []Match // by file, then by line
	Files int     // files that match
	Total int     // lines that match
}

// fileMatches holds a file's first matching lines, and the count of them all.
type fileMatches struct {
	lines []Match
	total int
}

// Search finds query as literal text, in any letter case. It returns up to limit
// lines, spread over as many files as possible. A query of several lines matches
// whatever the line ends, and is reported by its first line.
func Search(ctx context.Context, fsys fs.FS, query string, limit int) (Matches, error) {
	if strings.TrimSpace(query) == "" {
		return Matches{}, fault.New(fault.Usage, "the search text is empty").WithCure("give a word or a piece of code to look for")
	}
	needle := strings.Trim(fold(query), "\n")
	files, err := scan(ctx, fsys, func(path, text string) (fileMatches, bool) {
		found := searchText(path, text, needle)
		return found, found.total > 0
	})
	if err != nil {
		return Matches{}, err
	}
	matches := Matches{Files: len(files)}
	for i, share := range shareOut(files, limit) {
		matches.Lines = append(matches.Lines, files[i].lines[:share]...)
		matches.Total += files[i].total
	}
	return matches, nil
}

// fold keeps the number of lines, though not the offsets within them.
func fold(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "\r\n", "\n"))
}

func searchText(path, text, needle string) fileMatches {
	var found fileMatches
	folded := fold(text)
	for number := 1; ; number++ {
		before, _, ok := strings.Cut(folded, needle)
		if !ok {
			return found
		}
		for range strings.Count(before, "\n") {
			_, text, _ = strings.Cut(text, "\n")
			number++
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		_, folded, _ = strings.Cut(folded[len(before):], "\n")
		if found.total++; found.total <= maxLinesPerFile {
			found.lines = append(found.lines, Match{path, number, excerpt(line)})
		}
	}
}

// excerpt copies the line, so that it does not keep its whole file in memory.
func excerpt(line string) string {
	line = strings.TrimSuffix(line, "\r")
	return strings.Clone(strings.ToValidUTF8(line[:min(len(line), maxLineBytes)], ""))
}

// shareOut deals limit lines among the files, one to each in turn.
func shareOut(files []fileMatches, limit int) []int {
	shares := make([]int, len(files))
	for round := range maxLinesPerFile {
		for i, f := range files {
			if limit > 0 && round < len(f.lines) {
				shares[i]++
				limit--
			}
		}
	}
	return shares
}
