package proposal

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"devagent/internal/render"
)

const (
	maxSlugLength = 40
	maxTitleUnits = 100
	shortHash     = 8
)

var (
	slugWord       = regexp.MustCompile(`[a-z0-9]+`)
	undecomposable = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i")
)

// BranchName returns devagent/<id>-<slug>. The slug is plain ASCII, so the name
// is valid in git and on every file system whatever the title holds.
func BranchName(workItem int, title string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(title))
	unaccented = undecomposable.Replace(unaccented)
	var slug string
	for _, word := range slugWord.FindAllString(unaccented, -1) {
		if slug != "" && len(slug)+len(word) > maxSlugLength {
			break
		}
		slug += "-" + word[:min(len(word), maxSlugLength)]
	}
	if slug == "" {
		slug = "-change"
	}
	return "devagent/" + strconv.Itoa(workItem) + slug
}

// FallbackName returns the name to use when branch is taken.
func FallbackName(branch, commit string) string { return branch + "-" + Short(commit) }

// BranchNames returns the names to try, in order. The last has no slash,
// because a branch called devagent blocks everything under devagent/.
func (p Proposal) BranchNames() []string {
	return slices.Compact([]string{p.Branch, p.FallbackBranch, strings.ReplaceAll(p.FallbackBranch, "/", "-")})
}

// Short abbreviates a commit's hash.
func Short(hash string) string { return hash[:min(len(hash), shortHash)] }

// Title returns a subject line for the commit and the pull request: the
// model's, or else the work item's title.
func Title(suggested, itemTitle string) string {
	title := render.OneLine(suggested)
	if title == "" {
		title = render.OneLine(itemTitle)
	}
	return render.Shorten(render.Unreferenced(title), maxTitleUnits)
}

// Message returns the commit message. The item is named without a #, which
// could change its state when the commit reaches the default branch.
func Message(title, explanation string, workItem int) string {
	body := render.Visible(strings.ReplaceAll(explanation, "\r\n", "\n"))
	paragraphs := []string{title}
	if body = strings.TrimSpace(render.Unreferenced(body)); body != "" {
		paragraphs = append(paragraphs, body)
	}
	return fmt.Sprintf("%s\n\nWork-item: %d\n", strings.Join(paragraphs, "\n\n"), workItem)
}
