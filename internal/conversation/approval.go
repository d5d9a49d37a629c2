package conversation

import (
	"fmt"
	"slices"
)

// judge returns the task for one accept from an allowed person. An accept
// binds to the newest proposal posted before it, and to no other.
func (l *ledger) judge(accept open) Task {
	bound := l.lastProposal(func(p *Posted) bool { return p.position < accept.position })
	task := Task{Action: ActAccept, Commands: []Command{accept.Command}, Proposal: bound}
	if bound != nil {
		task.Repository = bound.Repository
	}
	if accept.withdrawn && bound != nil && bound.Fate == Declined {
		task.Action = ActWithdraw
	} else if task.Reason = l.objection(accept, bound); task.Reason != "" {
		task.Action = ActRefuse
	}
	return task
}

// objection returns why the accept does not count, in Markdown, or nothing.
func (l *ledger) objection(accept open, bound *Posted) string {
	if bound == nil && len(l.held) > 0 {
		return "A reply of mine was deleted, and no proposal is left before your accept. Write `" + l.agent.Say("resume") + "` to have the request answered again."
	}
	if bound == nil {
		return "No proposal came before your accept. Once one is posted, read it and accept it in a new comment."
	}
	again := "`" + l.agent.Say(fmt.Sprint("accept ", bound.Number)) + "`"
	anew := "To get a new one, write `" + l.agent.Say("propose it again") + "`."
	switch {
	case accept.Edited:
		return "An edited comment never counts as an accept. Write " + again + " in a new comment."
	case accept.ByProxy:
		return "That comment was written on someone else's behalf. Write " + again + " yourself."
	case accept.Number != 0 && accept.Number != bound.Number:
		return fmt.Sprintf("You named proposal %d, but the latest before your comment is proposal %d. Read that one, then write %s.", accept.Number, bound.Number, again)
	case bound.Fate == Landed:
		return fmt.Sprintf("Proposal %d was already accepted: it is pull request %d.", bound.Number, bound.PullRequest)
	case bound.Fate == Declined:
		return fmt.Sprintf("Proposal %d was declined. %s", bound.Number, anew)
	case bound.Fate == Replaced:
		return fmt.Sprintf("Proposal %d was replaced by proposal %d. Read that one, then accept it in a new comment.", bound.Number, l.latest().Number)
	case !l.agent.Is(bound.Comment.Author.ID) || bound.Comment.ByProxy:
		return fmt.Sprintf("Proposal %d was posted by a run with another identity, and it replaced any of mine. %s", bound.Number, anew)
	case bound.Comment.Edited:
		return fmt.Sprintf("The comment with proposal %d was edited, so it may not show what would be pushed. %s", bound.Number, anew)
	}
	return l.objectionToTiming(accept, bound, again)
}

// objectionToTiming covers a sound proposal that the author may not have meant, or may not accept.
func (l *ledger) objectionToTiming(accept open, bound *Posted, again string) string {
	between := func(position int) bool { return bound.position < position && position < accept.position }
	// A resume gives the accept anew, so a request made since it failed stands in its way.
	given := max(accept.position, accept.renewed)
	waits := func(c open) bool {
		return c.allowed && c.Verb == Request && bound.position < c.position && c.position < given
	}
	author := accept.Author.ID
	repository := find(l.served, bound.Repository)
	switch {
	case slices.ContainsFunc(l.open, waits):
		return fmt.Sprintf("A request made after proposal %d was still waiting for its reply. Read that reply, then accept in a new comment.", bound.Number)
	case slices.ContainsFunc(l.held, waits):
		return fmt.Sprintf("My reply to a request made after proposal %d was deleted. Write `%s` to have it answered again.", bound.Number, l.agent.Say("resume"))
	case repository == nil:
		return fmt.Sprintf("Proposal %d is for a repository that this pipeline does not serve. Add it under `repositories` in `.devagent.yml`, then write %s.", bound.Number, again)
	case !repository.AcceptOwn && slices.Contains(bound.requesters, author):
		return "You asked for this change, and `people.acceptOwn` is off, so a second person has to write " + again + "."
	case accept.Number != 0:
		return ""
	case bound.replaces && slices.ContainsFunc(bound.askers, func(id string) bool { return id != author }):
		return fmt.Sprintf("Proposal %d replaced an earlier one at someone else's request. To show that you mean this one, write %s.", bound.Number, again)
	case slices.ContainsFunc(l.lost, between):
		return fmt.Sprintf("A comment of mine after proposal %d was deleted. To show that you mean this one, write %s.", bound.Number, again)
	}
	return ""
}

// Contested reports whether someone who seems not to be allowed declined the
// task's proposal. That matters when the lists of people could not be read whole.
func (d Decision) Contested(task Task) bool {
	l := d.ledger
	if _, claimed := l.unfinishedAccept(); claimed {
		return false
	}
	return slices.ContainsFunc(l.entries[task.Proposal.position:], func(e entry) bool {
		return e.Verb == Decline && l.answered[e.ID] != KindDenied
	})
}

// unfinishedAccept returns the accept that a claim of ours took and no reply
// has reported. Its branch may exist by now, so it is finished whatever was
// written, edited or deleted since.
func (l *ledger) unfinishedAccept() (Task, bool) {
	claim := l.thread.Claim
	if claim == nil || !claim.Ours || claim.Action != ActAccept || len(claim.Commands) == 0 {
		return Task{}, false
	}
	_, reported := l.answered[claim.Commands[len(claim.Commands)-1]]
	bound := l.lastProposal(func(p *Posted) bool { return p.Comment.ID == claim.Proposal })
	if reported || bound == nil || bound.Comment.Edited || find(l.served, bound.Repository) == nil {
		return Task{}, false
	}
	task := Task{Action: ActAccept, Proposal: bound, Repository: bound.Repository}
	for _, e := range l.entries {
		if slices.Contains(claim.Commands, e.ID) {
			task.Commands = append(task.Commands, e.Command)
		}
	}
	return task, len(task.Commands) > 0
}
