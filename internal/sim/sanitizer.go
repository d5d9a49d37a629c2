package sim

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	formatHTML     = "html"
	formatMarkdown = "markdown"

	guidText = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
)

var (
	keptTag = regexp.MustCompile(`^(?:a|b|blockquote|br|caption|code|col|colgroup|dd|del|details|div|dl|dt|em|font|h[1-6]|hr|i|img|ins|kbd|li|ol|p|pre|` +
		`q|s|small|span|strike|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul)$`)
	keptAttribute = regexp.MustCompile(`^(?:align|alt|border|class|color|colspan|data-[\w-]+|dir|face|height|href|open|rel|rowspan|src|start|style|target|title|width)$`)
	// keptAddress is a known scheme, or no scheme at all.
	keptAddress = regexp.MustCompile(`(?i)^(?:https?:|mailto:|vstfs:|[^:]*(?:[/?#]|$))`)
	// rawTextTag is an element whose content goes with it.
	rawTextTag = regexp.MustCompile(`^(?:iframe|noembed|noframes|noscript|plaintext|script|style|textarea|title|xmp)$`)
	guidTag    = regexp.MustCompile(`(?i)^<` + guidText + `>$`)
	entity     = regexp.MustCompile(`["'<>]|[^\x00-\x7f]`)
)

// sanitize does to text what the service does on write. It removes HTML
// comments and unknown tags in either format and knows nothing of Markdown's
// code blocks, so "List<T>" loses its "<T>" even there.
//
// It is not a library's sanitiser because those rewrite the text between
// tags, which the service leaves as it came.
func (s *Server) sanitize(text, format string) string {
	var out strings.Builder
	markdown, dropping := format == formatMarkdown, false
	for tokens := html.NewTokenizer(strings.NewReader(text)); tokens.Next() != html.ErrorToken; {
		raw := string(tokens.Raw())
		switch token := tokens.Token(); {
		case token.Type == html.TextToken && !dropping:
			out.WriteString(s.storedText(raw, markdown))
		case token.Type == html.TextToken, token.Type == html.CommentToken, token.Type == html.DoctypeToken:
		case markdown && guidTag.MatchString(raw):
			out.WriteString(raw)
		default:
			dropping = token.Type != html.EndTagToken && rawTextTag.MatchString(token.Data)
			out.WriteString(s.storedTag(token))
		}
	}
	return out.String()
}

func (s *Server) storedText(text string, markdown bool) string {
	if markdown && s.switches.EncodeEntities {
		text = strings.ReplaceAll(text, "&", "&amp;")
	}
	return entity.ReplaceAllStringFunc(text, func(character string) string {
		bracket := character == "<" || character == ">"
		switch {
		case bracket && (!markdown || s.switches.EncodeEntities):
			return html.EscapeString(character)
		case !s.switches.EncodeEntities:
			return character
		case character == `"`:
			return "&quot;"
		}
		return fmt.Sprintf("&#%d;", []rune(character)[0])
	})
}

func (s *Server) storedTag(tag html.Token) string {
	if !keptTag.MatchString(tag.Data) || s.switches.StripDetails && (tag.Data == "details" || tag.Data == "summary") {
		return ""
	}
	tag.Attr = slices.DeleteFunc(tag.Attr, func(a html.Attribute) bool {
		return !keptAttribute.MatchString(a.Key) || (a.Key == "href" || a.Key == "src") && !keptAddress.MatchString(a.Val)
	})
	return tag.String()
}
