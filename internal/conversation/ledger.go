package conversation

import (
	"slices"
)

// Fate is what became of a proposal.
type Fate string

// The fates of a proposal.
const (
	Waiting  Fate = "waiting"
	Replaced Fate = "replaced"
	Declined Fate = "declined"
	Landed   Fate = "accepted"
)

// Posted is a proposal as the thread shows it.
type Posted struct {
	Footer
	Comment Comment
	Fate    Fate

	position   int
	replaces   bool     // an earlier proposal was waiting when this one came
	askers     []string // who asked for this version
	requesters []string // who asked for it or for any version that it replaced
}

// open is a command that no reply has answered.
type open struct {
	Command
	allowed   bool
	withdrawn bool // an accept that a decline followed
	revives   bool // a resume that found something to try again
	renewed   int  // the position of the resume that last revived it
}

// ledger is the outcome of replaying a thread from its first comment.
type ledger struct {
	Reading
	served []Repository

	commands map[string]open // every command seen, by comment id
	authors  map[string]string
	answered map[string]Kind // by the latest trusted reply
	open     []open
	held     []open // before a lost reply: they wait for resume
	failed   []open // answered by a failure that nothing has overtaken

	proposals  []*Posted
	askers     []string // whose requests our questions answered since the last proposal
	lost       []int    // the positions of lost replies
	standing   Standing
	repository string
	named      bool // the repository was named in a request, which outranks a proposal's
	branches   []Named
	newest     int // footer version
}

func replay(reading Reading, served []Repository) *ledger {
	l := &ledger{
		Reading:    reading,
		served:     served,
		commands:   map[string]open{},
		authors:    map[string]string{},
		answered:   map[string]Kind{},
		repository: defaultRepository(reading.thread.Item.AreaPath, served),
	}
	// A command that was denied stays without effect, even if its author is allowed by now.
	for _, e := range l.entries {
		l.authors[e.ID] = e.Author.ID
		if l.isReply(e) {
			for _, id := range e.footer.Answers {
				l.answered[id] = e.footer.Kind
			}
		}
	}
	for _, e := range l.entries {
		switch {
		case e.isLostReply(l.agent):
			l.held, l.open = append(l.held, l.open...), nil
			l.lost = append(l.lost, e.position)
		case l.isReply(e):
			l.addReply(e)
		case e.Verb != None:
			l.addCommand(e.Command)
		}
	}
	return l
}

// isReply trusts footers from more identities than ours, so that a laptop or a
// new identity does not answer everything again.
func (l *ledger) isReply(e entry) bool {
	return e.footer != nil && (l.agent.CouldBe(e.Author) || may(l.served, "", e.Author.ID, None))
}

func (l *ledger) addCommand(command Command) {
	c := open{Command: command}
	repository := l.repository // where its author's rights are checked
	var named string
	if command.Verb == Request {
		named = namedRepository(command, l.agent, l.served)
	}
	switch latest := l.latest(); {
	case named != "":
		repository = named
	case latest != nil && (command.Verb == Accept || command.Verb == Decline):
		repository = latest.Repository
	}
	c.allowed = l.answered[c.ID] != KindDenied && may(l.served, repository, c.Author.ID, c.Verb)
	switch {
	case !c.allowed:
	case c.Verb == Decline:
		l.decline()
		return
	case c.Verb == Resume:
		c.revives = l.revive(c.position)
	case c.Verb == Request:
		if named != "" {
			l.moveTo(named)
			l.named = true
		}
		l.branches = append(l.branches, namedBranches(c.words)...)
	}
	l.commands[c.ID] = c
	l.open = append(l.open, c)
}

func (l *ledger) moveTo(repository string) {
	if find(l.served, l.repository) != nil && repository != l.repository {
		l.branches = nil
	}
	l.repository = repository
}

// decline drops the waiting proposal and every request that has no answer yet.
// An accept stays open, because its author must hear that it was withdrawn.
func (l *ledger) decline() {
	if latest := l.latest(); latest != nil && latest.Fate == Waiting {
		latest.Fate = Declined
	}
	l.open = slices.DeleteFunc(l.open, func(c open) bool { return c.allowed && (c.Verb == Request || c.Verb == Resume) })
	for i := range l.open {
		l.open[i].withdrawn = true
	}
	l.held, l.failed, l.askers, l.branches = nil, nil, nil, nil
	l.standing = l.standing.declined()
}

// revive reopens what failed and what a lost reply held back.
func (l *ledger) revive(position int) bool {
	revived := slices.DeleteFunc(slices.Concat(l.failed, l.held), func(c open) bool { return c.Verb == Resume })
	for i := range revived {
		revived[i].renewed = position
	}
	l.open = append(l.open, revived...)
	slices.SortStableFunc(l.open, func(a, b open) int { return a.position - b.position })
	l.held, l.failed = nil, nil
	if l.standing.interruption == Failed {
		l.standing.interruption = Idle
	}
	return len(revived) > 0
}

func (l *ledger) addReply(e entry) {
	footer := *e.footer
	l.newest = max(l.newest, footer.Version)
	answers := func(c open) bool { return slices.Contains(footer.Answers, c.ID) }
	l.open, l.held, l.failed = slices.DeleteFunc(l.open, answers), slices.DeleteFunc(l.held, answers), slices.DeleteFunc(l.failed, answers)
	l.standing = l.standing.After(footer.Kind)
	switch footer.Kind {
	case KindFailure:
		for _, id := range footer.Answers {
			if c, known := l.commands[id]; known {
				l.failed = append(l.failed, c)
			}
		}
	case KindProposal:
		l.addProposal(e)
		l.held, l.failed = nil, nil
	case KindQuestion, KindChoice:
		l.askers = append(l.askers, l.askersOf(footer)...)
		l.failed = nil
	case KindAnswer: // asking why an accept failed does not give it up
		l.failed = slices.DeleteFunc(l.failed, func(c open) bool { return c.Verb != Accept })
	case KindAccepted:
		if accepted := l.numbered(footer.Number); accepted != nil {
			accepted.Fate, accepted.PullRequest = Landed, footer.PullRequest
		}
		l.held, l.failed = nil, nil
	case KindWithdrawn:
		// The reply outlasts the decline, which its author can delete.
		if withdrawn := l.numbered(footer.Number); withdrawn != nil && withdrawn.Fate == Waiting {
			withdrawn.Fate = Declined
			l.standing = l.standing.declined()
		}
	}
}

func (l *ledger) addProposal(e entry) {
	posted := &Posted{Footer: *e.footer, Comment: e.Comment, Fate: Waiting, position: e.position}
	posted.askers = append(l.askersOf(*e.footer), l.askers...)
	posted.requesters = posted.askers
	if earlier := l.latest(); earlier != nil && earlier.Fate == Waiting {
		earlier.Fate, posted.replaces = Replaced, true
		posted.requesters = slices.Concat(earlier.requesters, posted.askers)
	}
	l.proposals, l.askers = append(l.proposals, posted), nil
	if !l.named {
		l.repository = posted.Repository
	}
}

// askersOf returns the authors of the requests that a reply answers, also of
// those edited or deleted since, and of those that it takes up after a failure.
func (l *ledger) askersOf(footer Footer) []string {
	var askers []string
	for _, id := range footer.Answers {
		if c := l.commands[id]; c.Verb != Resume || c.Edited {
			askers = append(askers, l.authors[id])
		}
	}
	for _, c := range l.failed {
		if c.allowed && c.Verb == Request {
			askers = append(askers, c.Author.ID)
		}
	}
	return askers
}

func (l *ledger) latest() *Posted {
	return l.lastProposal(func(*Posted) bool { return true })
}

func (l *ledger) numbered(number int) *Posted {
	return l.lastProposal(func(p *Posted) bool { return p.Number == number })
}

func (l *ledger) lastProposal(matches func(*Posted) bool) *Posted {
	for _, posted := range slices.Backward(l.proposals) {
		if matches(posted) {
			return posted
		}
	}
	return nil
}
