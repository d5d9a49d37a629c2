// Package accept lands an approved proposal, without a model.
//
// The transaction is a list of steps that each look before they act, and the
// proposal fixes the commit's hash. So there is no state to keep: after a crash
// or a failure, running it again is resuming it.
package accept

import (
	"context"
	"fmt"

	"devagent/internal/azdo"
	"devagent/internal/gitrepo"
	"devagent/internal/patch"
	"devagent/internal/proposal"
)

// Transaction lands one proposal. Call [Transaction.Prepare], then [Transaction.Land].
type Transaction struct {
	Proposal   proposal.Verified
	Rules      patch.Rules
	Git        *gitrepo.Repository
	Repository *azdo.Repository
	SubjectURL string // the page of what the proposal was made for
	ApprovedBy string
	// Link ties the pull request to the subject, and reports whether it had to.
	Link    func(context.Context, azdo.PullRequest) (bool, error)
	Observe func(proposal.Step)

	// What the steps found or made.
	Branch      string
	PullRequest azdo.PullRequest
	Overlapping []string // files that changed on the target since the base

	branches map[string]string
	commit   *gitrepo.Commit
	finished []proposal.Step
}

// Refusal says why a proposal may not land. It is no fault: trying again changes nothing.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return Refusal{Reason: fmt.Sprintf(format, args...)} }

// step returns whether it had to act.
type step struct {
	name string
	run  func(context.Context) (bool, error)
}

func (t *Transaction) readingSteps() []step {
	return []step{{"apply the patch", t.apply}, {"make the commit", t.makeCommit}}
}

func (t *Transaction) writingSteps() []step {
	return []step{{"push the branch", t.push}, {"open the pull request", t.openPullRequest}, {"link the pull request", t.link}}
}

// Prepare runs the steps that write nothing. Its error may be a [Refusal].
func (t *Transaction) Prepare(ctx context.Context) error { return t.run(ctx, t.readingSteps()) }

// Land runs the steps that write.
func (t *Transaction) Land(ctx context.Context) error { return t.run(ctx, t.writingSteps()) }

func (t *Transaction) run(ctx context.Context, steps []step) error {
	for _, s := range steps {
		acted, err := s.run(ctx)
		result := proposal.Step{Name: s.name, State: proposal.AlreadyDone}
		if err != nil {
			result.State = proposal.StepFailed
		} else if acted {
			result.State = proposal.Done
		}
		t.finished = append(t.finished, result)
		t.Observe(result)
		if err != nil {
			return err
		}
	}
	return nil
}

// Steps returns the state of every step.
func (t *Transaction) Steps() []proposal.Step {
	var steps []proposal.Step
	for _, s := range append(t.readingSteps(), t.writingSteps()...) {
		steps = append(steps, proposal.Step{Name: s.name, State: proposal.NotReached})
	}
	copy(steps, t.finished)
	return steps
}
