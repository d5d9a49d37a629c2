package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"devagent/internal/sim/bare"
)

var fixMention = regexp.MustCompile(`(?i)\bfix(?:e[sd])?:?\s+#(\d+)`)

type completionOptions struct {
	DeleteSourceBranch  bool
	SquashMerge         bool
	MergeStrategy       enum
	MergeCommitMessage  string
	TransitionWorkItems bool
}

// tryMerge settles a queued merge. The reply to a write never waits for that.
func (pr *pullRequest) tryMerge() {
	if pr.mergeStatus != "queued" {
		return
	}
	switch tree, err := pr.repo.MergeTree(pr.targetCommit, pr.sourceCommit()); {
	case err != nil:
		pr.mergeStatus = "failure"
	case tree == "":
		pr.mergeStatus = "conflicts"
	default:
		pr.mergeStatus = "succeeded"
	}
}

// complete merges. A conflict is no error: the pull request just stays active.
func (s *Server) complete(who *identity, pr *pullRequest, sent pullRequestUpdate) error {
	options := sent.CompletionOptions
	if err := cmp.Or(who.needGit(Contribute), pr.checkCompletion(sent)); err != nil {
		return err
	}
	tree, err := pr.repo.MergeTree(pr.targetCommit, pr.sourceCommit())
	if tree == "" {
		pr.mergeStatus = "conflicts"
		return err
	}
	parents := []string{pr.targetCommit, pr.sourceCommit()}
	if options.SquashMerge || hasFold([]string{"squash", "2"}, string(options.MergeStrategy)) {
		parents = parents[:1]
	}
	message := cmp.Or(options.MergeCommitMessage, strings.TrimSpace(fmt.Sprintf("Merged PR %d: %s\n\n%s", pr.id, pr.title, pr.description)))
	signature := bare.Signature{Name: who.displayName, Email: who.uniqueName, When: s.clock.now()}
	if pr.mergeCommit, err = pr.repo.CommitTree(tree, message, signature, parents...); err != nil {
		return err
	}
	if err := pr.repo.Move(pr.target, pr.targetCommit, pr.mergeCommit); err != nil {
		return failf(http.StatusConflict, "GitReferenceStaleException", "TF401028: The reference '%s' has already been updated by another client.", pr.target)
	}
	pr.status, pr.mergeStatus = statusCompleted, "succeeded"
	if options.DeleteSourceBranch && !pr.repo.protected[pr.source] {
		_ = pr.repo.Move(pr.source, pr.sourceCommit(), bare.Zero) // a branch that has moved on, or gone, is left
	}
	return s.closeFixedItems(who, pr)
}

func (pr *pullRequest) checkCompletion(sent pullRequestUpdate) error {
	options := sent.CompletionOptions
	switch {
	case options.TransitionWorkItems:
		return unsupported("transitionWorkItems")
	case !hasFold([]string{"", "noFastForward", "1", "squash", "2"}, string(options.MergeStrategy)):
		return unsupported("the merge strategy %s", options.MergeStrategy)
	case pr.draft:
		return invalid("A draft pull request cannot be completed.")
	case sent.LastMergeSourceCommit.CommitID == "":
		return invalid("You must specify a valid LastMergeSourceCommit to perform this operation.")
	case !strings.EqualFold(sent.LastMergeSourceCommit.CommitID, pr.sourceCommit()):
		return failf(http.StatusConflict, "GitPullRequestStaleException",
			"TF401192: The source branch has been modified since the last merge attempt.")
	}
	return nil
}

// closeFixedItems obeys "fixes #1" in the commits that a merge brings to the default branch.
func (s *Server) closeFixedItems(who *identity, pr *pullRequest) error {
	if pr.target != pr.repo.Head {
		return nil
	}
	commits, err := pr.repo.Log(pr.targetCommit, pr.mergeCommit)
	for _, commit := range commits {
		for _, mention := range fixMention.FindAllStringSubmatch(commit.Message, -1) {
			id, _ := strconv.Atoi(mention[1]) // too many digits name no item
			if item := numbered(s.items, id); item != nil && item.latest().text(fieldState) != "Closed" {
				next := item.latest().draft()
				next.set(fieldState, "Closed")
				s.save(item, next, who, s.clock.tick())
			}
		}
	}
	return err
}
