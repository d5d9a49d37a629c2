package patch

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"devagent/internal/textfile"
)

// flatten puts a model's text in the form of [textfile.File.Flat].
func flatten(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// locate returns the offset of the only place where search occurs in text.
func locate(text, search string) (int, error) {
	const placesShown = 5
	if search == "" && text != "" {
		return 0, refusal("to insert text, search for a neighbouring line and repeat it in the replacement", "the search text is empty")
	}
	places := occurrences(text, search, placesShown+1)
	switch len(places) {
	case 0:
		return 0, refusal("copy it exactly from the file as the edits before it leave it, with its indentation and without line numbers",
			"the search text was not found")
	case 1:
		return places[0], nil
	}
	var lines []string
	for _, place := range places {
		lines = append(lines, strconv.Itoa(1+strings.Count(text[:place], "\n")))
	}
	if len(lines) > placesShown {
		lines[placesShown] = "..."
	}
	return 0, refusal("add neighbouring lines until it matches in one place only",
		"the search text matches more than once (lines %s)", strings.Join(lines, ", "))
}

// occurrences returns up to limit offsets of search, overlapping ones included.
func occurrences(text, search string, limit int) []int {
	var places []int
	for from := 0; from <= len(text) && len(places) < limit; {
		i := strings.Index(text[from:], search)
		if i < 0 {
			break
		}
		places = append(places, from+i)
		from += i + 1
	}
	return places
}

// rewrite replaces old, which is at start in the file's flat text.
func rewrite(name string, file textfile.File, start int, old, replacement string) (textfile.File, error) {
	if len(replacement) > MaxFileSize {
		return file, tooLarge(name)
	}
	if !utf8.ValidString(old) || !utf8.ValidString(replacement) {
		return file, refusal("send whole characters", "the edit is not valid UTF-8")
	}
	if err := checkPlaceholders(name, old, replacement); err != nil {
		return file, err
	}
	edited, err := file.Splice(differences(start, old, replacement)...)
	if err != nil {
		return file, refusal("use other characters, or the language's escape for it", "%w", err)
	}
	return edited, nil
}

// differences narrows a replacement to what really differs, so that the lines a
// model only repeats keep their own line ends and bytes.
func differences(start int, old, replacement string) []textfile.Span {
	oldLines, newLines := splitLines(old), splitLines(replacement)
	offsets := lineOffsets(oldLines)
	var spans []textfile.Span
	for _, h := range diffLines(oldLines, newLines) {
		before, after := oldLines[h.Start:h.End], newLines[h.ReplStart:h.ReplEnd]
		if len(before) != len(after) {
			spans = append(spans, narrow(start+offsets[h.Start], strings.Join(before, ""), strings.Join(after, "")))
			continue
		}
		for i := range before {
			spans = append(spans, narrow(start+offsets[h.Start+i], before[i], after[i]))
		}
	}
	return spans
}

// narrow drops the characters that old and replacement start and end with alike.
func narrow(start int, old, replacement string) textfile.Span {
	for old != "" {
		_, size := utf8.DecodeLastRuneInString(old)
		rest, shared := strings.CutSuffix(replacement, old[len(old)-size:])
		if !shared {
			break
		}
		old, replacement = old[:len(old)-size], rest
	}
	for old != "" {
		_, size := utf8.DecodeRuneInString(old)
		rest, shared := strings.CutPrefix(replacement, old[:size])
		if !shared {
			break
		}
		start, old, replacement = start+size, old[size:], rest
	}
	return textfile.Span{Start: start, End: start + len(old), Text: replacement}
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// lineOffsets returns where each line starts, and last where they all end.
func lineOffsets(lines []string) []int {
	offsets := make([]int, len(lines)+1)
	for i, line := range lines {
		offsets[i+1] = offsets[i] + len(line)
	}
	return offsets
}
