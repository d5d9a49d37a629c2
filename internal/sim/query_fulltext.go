package sim

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

const maxFullTextLength = 100

var (
	markup   = regexp.MustCompile(`<[^<>]*>`)
	stopWord = regexp.MustCompile(`^(?:a|an|and|are|as|at|be|by|for|from|in|is|it|of|on|or|that|the|this|to|with)$`)
)

// fullText matches whole words in a row. "@" separates words like any other
// punctuation, and the index knows nothing newer than FullTextLag.
func (q query) fullText(f *field, operand string) (predicate, error) {
	switches := q.server.switches
	phrase, prefix := words(operand), strings.HasSuffix(operand, "*")
	switch {
	case switches.NoFullText:
		return nil, badQuery("The operator CONTAINS WORDS needs a full-text index, which this server does not have.")
	case strings.TrimSpace(operand) == "" || length(operand) > maxFullTextLength:
		return nil, badQuery("The operand of a full-text search must have 1 to %d characters.", maxFullTextLength)
	case switches.NoFullTextPhrases && len(phrase) > 1:
		return nil, badQuery("The full-text search condition «'%s'» is not valid.", operand)
	}
	indexed := q.now.Add(-switches.FullTextLag)
	return func(r row) bool {
		return len(phrase) > 0 && slices.ContainsFunc(r.texts(f, indexed), func(text string) bool {
			if f.kind == htmlField {
				text = html.UnescapeString(markup.ReplaceAllString(text, " "))
			}
			return strings.Contains(" "+strings.Join(words(text), " ")+" ", " "+strings.Join(phrase, " ")+either(prefix, "", " "))
		})
	}, nil
}

func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return slices.DeleteFunc(all, stopWord.MatchString)
}

// texts returns what a field held at a time; for History, all that was said until then.
func (r row) texts(f *field, until time.Time) []string {
	if r.revision != r.item.latest() && r.at.Before(until) {
		until = r.at
	}
	var texts []string
	switch known := r.item.asOf(until); {
	case f.reference == fieldHistory:
		for _, m := range r.item.comments {
			said := filter(m.versions, func(v *commentVersion) bool { return !v.at.After(until) })
			texts = append(texts, each(said, func(v *commentVersion) string { return v.text })...)
		}
	case known == nil:
	case f.kind != identityField:
		texts = []string{known.text(f.reference)}
	default:
		if who, ok := known.fields[f.reference].(*identity); ok {
			texts = who.spellings()
		}
	}
	return texts
}
