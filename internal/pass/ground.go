package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"devagent/internal/accept"
	"devagent/internal/conversation"
	"devagent/internal/fault"
	"devagent/internal/generate"
	"devagent/internal/gitrepo"
	"devagent/internal/patch"
	"devagent/internal/proposal"
	"devagent/internal/reply"
)

const maxBranchOptions = 20

// grounding is the code that a request is answered from.
type grounding struct {
	Repository
	git    *gitrepo.Repository
	target string
	commit string // the target's tip on the server
	base   fs.FS

	previous *generate.Previous // the proposal being refined
	branch   string             // its branch name, which a refinement keeps
	caveats  []string
}

// unknownBranch is a request for a target that does not exist.
type unknownBranch struct{ choice reply.Choice }

func (u unknownBranch) Error() string { return "there is no branch " + u.choice.Unknown }

func (w *worker) ground(ctx context.Context, task conversation.Task) (*grounding, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	remote, err := w.remotes.open(task.Repository)
	if err != nil {
		return nil, err
	}
	g := &grounding{Repository: w.repository(task.Repository), git: remote.git}
	branches, err := g.git.Branches(ctx)
	if err != nil {
		return nil, err
	}
	if g.target, err = pickTarget(task.Branches, cmp.Or(g.Target, remote.rest.DefaultBranch), branches); err != nil {
		return nil, err
	}
	g.commit = branches[g.target]
	if g.base, err = g.git.Tree(ctx, g.commit); err != nil {
		return nil, err
	}
	return g, w.recall(ctx, g, task.Proposal)
}

// pickTarget returns the branch that was named last, or else the usual one.
func pickTarget(named []conversation.Named, usual string, branches map[string]string) (string, error) {
	names := slices.Sorted(maps.Keys(branches))
	for _, wanted := range slices.Backward(named) {
		if _, exists := branches[wanted.Name]; exists {
			return wanted.Name, nil
		}
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted.Name) }); i >= 0 {
			return names[i], nil
		}
		if !wanted.Tentative && len(names) > 0 {
			return "", unknownBranch{reply.Choice{Key: "branch", Unknown: wanted.Name, Options: branchOptions(usual, names)}}
		}
	}
	switch _, exists := branches[usual]; {
	case len(names) == 0:
		return "", fault.New(fault.Lasting, "the repository is empty").WithCure("push a first commit")
	case !exists:
		return "", fault.New(fault.Lasting, "the target branch %q does not exist", usual).WithCure("correct branches.target, or set the repository's default branch")
	}
	return usual, nil
}

func branchOptions(usual string, names []string) []string {
	options := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == usual || strings.HasPrefix(name, "devagent") })
	if slices.Contains(names, usual) {
		options = slices.Insert(options, 0, usual)
	}
	return options[:min(len(options), maxBranchOptions)]
}

// recall carries the waiting proposal onto the base, or says why the new one starts afresh.
func (w *worker) recall(ctx context.Context, g *grounding, latest *conversation.Posted) error {
	caveat := func(format string, args ...any) { g.caveats = append(g.caveats, fmt.Sprintf(format, args...)) }
	switch {
	case latest == nil || latest.Fate == conversation.Declined || !strings.EqualFold(latest.Repository, g.Name):
		return nil
	case latest.Fate == conversation.Landed:
		caveat("Proposal %d is already pull request %d. This one starts from %s as it is now, and gets a pull request of its own.", latest.Number, latest.PullRequest, g.target)
		return nil
	case latest.Comment.Edited || !w.Agent.CouldBe(latest.Comment.Author):
		caveat("Proposal %d was edited or is not mine, so this one starts afresh.", latest.Number)
		return nil
	}
	verified, err := w.load(ctx, latest)
	if refusal, refused := errors.AsType[accept.Refusal](err); refused {
		caveat("This one starts afresh: proposal %d cannot be read, because %s.", latest.Number, refusal.Reason)
		return nil
	} else if err != nil {
		return err
	}
	earlier := verified.Proposal()
	g.branch = earlier.Branch
	g.previous = &generate.Previous{Triage: earlier.Triage, Plan: earlier.Plan, Explanation: earlier.Explanation}
	if g.previous.Changes, g.previous.Lost, err = g.carry(ctx, earlier); len(g.previous.Lost) > 0 {
		caveat("What proposal %d did to %s no longer applies on %s, and was not carried over as it stood.", latest.Number, strings.Join(g.previous.Lost, ", "), g.target)
	}
	return err
}

func (g *grounding) carry(ctx context.Context, earlier proposal.Proposal) (kept []patch.Change, lost []string, err error) {
	oldBase, err := g.git.Tree(ctx, earlier.Base)
	if err == nil {
		if kept, lost = patch.Rebase(oldBase, g.base, earlier.Changes, g.Rules.Legacy); g.Rules.Check(g.base, kept) == nil || len(kept) == 0 {
			return kept, lost, nil
		}
	} else if !errors.Is(err, gitrepo.ErrNoCommit) {
		return nil, nil, err
	}
	// Its base was rewritten away, or the rules have changed since.
	return nil, patch.Paths(earlier.Changes), nil
}
