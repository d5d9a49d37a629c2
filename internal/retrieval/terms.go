package retrieval

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxTerms bounds the counts kept for each file; a query's later terms are ignored.
	maxTerms = 256
	// minStem keeps short words such as "bus" and "ring" whole.
	minStem = 3

	stopWords = "a an and are as at be but by can do for from has have how i if in is it of on or " +
		"please should so that the this to was we what when which will with would you"
)

// vocabulary numbers the terms of a query.
type vocabulary map[string]int

func newVocabulary(query string) vocabulary {
	var ignored []string
	eachTerm(stopWords, func(term []byte) { ignored = append(ignored, string(term)) })
	terms := vocabulary{}
	eachTerm(query, func(term []byte) {
		if _, seen := terms[string(term)]; !seen && len(terms) < maxTerms && !slices.Contains(ignored, string(term)) {
			terms[string(term)] = len(terms)
		}
	})
	return terms
}

// count returns how often each of the query's terms occurs in text, and how many terms text has.
func (v vocabulary) count(text string) (counts []int32, length int) {
	counts = make([]int32, len(v))
	eachTerm(text, func(term []byte) {
		length++
		if i, ok := v[string(term)]; ok {
			counts[i]++
		}
	})
	return counts, length
}

// eachTerm visits the stemmed, lower-case parts of each identifier and then, if
// it has several, the whole: parseHTTPHeader gives pars, http, header and
// parsehttpheader. The slice is valid only during the call.
func eachTerm(text string, visit func(term []byte)) {
	var word []byte
	partStart := 0
	endPart := func() {
		if partStart < len(word) {
			visit(stem(word[partStart:]))
			partStart = len(word)
		}
	}
	endWord := func() {
		compound := partStart > 0 && partStart < len(word)
		endPart()
		if compound {
			visit(stem(word))
		}
		word, partStart = word[:0], 0
	}
	var previous rune
	for i, r := range text {
		switch {
		case r == '_':
			endPart()
		case isUnspaced(r):
			endWord()
			word = utf8.AppendRune(word, r)
			endWord()
		case unicode.IsUpper(r):
			if !unicode.IsUpper(previous) || continuesAsWord(text[i+utf8.RuneLen(r):]) {
				endPart()
			}
			word = utf8.AppendRune(word, unicode.ToLower(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			word = utf8.AppendRune(word, r)
		default:
			endWord()
		}
		previous = r
	}
	endWord()
}

// continuesAsWord reports whether the capital before rest begins a word, as the
// H of HTTPHeader does and the L of URLs does not.
func continuesAsWord(rest string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, "s"))
	return unicode.IsLower(next)
}

// isUnspaced reports whether r is from a script that does not separate words,
// in which each character counts as one.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// stem cuts English endings, so that cache, caches, cached and caching meet, as
// do retry and retries.
func stem(word []byte) []byte {
	if !bytes.HasSuffix(word, []byte("ss")) {
		word = cutEnding(word, "s")
	}
	return cutEnding(word, "ing", "ied", "ed", "ie", "e", "y")
}

func cutEnding(word []byte, endings ...string) []byte {
	for _, ending := range endings {
		if rest := len(word) - len(ending); rest >= minStem && string(word[rest:]) == ending {
			return word[:rest]
		}
	}
	return word
}
