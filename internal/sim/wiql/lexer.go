package wiql

import (
	"fmt"
	"regexp"
	"strings"
)

type tokenKind int

const (
	stringToken tokenKind = iota
	fieldToken
	numberToken
	macroToken
	wordToken
	symbolToken
	endToken
)

// tokenPattern has one group for each kind, in the order of the constants.
var tokenPattern = regexp.MustCompile(`^(?:('(?:[^']|'')*'|"(?:[^"]|"")*")|(\[[^\[\]]+\])|(\d+(?:\.\d+)?)|(@\w+)|([A-Za-z_][\w.]*)|(<>|!=|<=|>=|[=<>(),+-]))`)

type token struct {
	kind tokenKind
	text string // without quotes or brackets
}

func tokenize(query string) ([]token, error) {
	var tokens []token
	for rest := strings.TrimSpace(query); rest != ""; rest = strings.TrimSpace(rest) {
		groups := tokenPattern.FindStringSubmatch(rest)
		if groups == nil {
			return nil, fmt.Errorf("expecting a closed string, a field name or an operator at «%.20s»", rest)
		}
		kind := stringToken
		for groups[kind+1] == "" {
			kind++
		}
		tokens = append(tokens, token{kind, unquote(kind, groups[0])})
		rest = rest[len(groups[0]):]
	}
	return append(tokens, token{endToken, "end of query"}), nil
}

func unquote(kind tokenKind, text string) string {
	switch kind {
	case stringToken:
		quote := text[:1]
		return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
	case fieldToken:
		return text[1 : len(text)-1]
	}
	return text
}
