package accept

import (
	"fmt"

	"devagent/internal/proposal"
	"devagent/internal/render"
)

// maxDescription is what the server takes, counted the stricter way: in UTF-16 units.
const maxDescription = 4000

// describe returns the pull request's text: the explanation, then where it came from.
func describe(verified proposal.Verified, subjectURL, approvedBy string) string {
	p := verified.Proposal()
	provenance := fmt.Sprintf("\n\n---\n\nProposal %d on %s, accepted by %s. Written by a model through devagent.\n\nSHA-256 of the proposal: `%s`",
		p.Number, render.MarkdownLink(fmt.Sprint("work item ", p.Subject.WorkItem), subjectURL), render.MarkdownText(approvedBy), verified.Digest())
	room := maxDescription - render.Units(provenance)
	// The source is what gets shortened, since cutting the result could leave a code span open.
	for limit := room; limit > 0; {
		explanation := render.InertMarkdown(render.Shorten(p.Explanation, limit))
		length := render.Units(explanation)
		if length <= room {
			return explanation + provenance
		}
		limit = min(limit, render.Units(p.Explanation)) * room / (length + 1)
	}
	return provenance
}
