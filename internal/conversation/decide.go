package conversation

import (
	"fmt"
	"slices"

	"devagent/internal/fault"
)

// Action is what a task does.
type Action string

// The actions, in the order in which a thread's tasks are done.
const (
	ActAccept   Action = "accept"
	ActWithdraw Action = "withdraw" // say that a decline withdrew an accept
	ActRefuse   Action = "refuse"
	ActDeny     Action = "deny"   // the authors may not give these commands
	ActChoose   Action = "choose" // ask which repository
	ActGenerate Action = "generate"
	ActHelp     Action = "help"
	ActStatus   Action = "status"
	ActTidy     Action = "tidy" // take off a stale claim or tag, without a comment
)

var actionOrder = []Action{ActAccept, ActWithdraw, ActRefuse, ActDeny, ActChoose, ActGenerate, ActHelp, ActStatus}

// Task is one reply that is due.
type Task struct {
	Action     Action
	Commands   []Command // what the reply answers, oldest first
	Repository string    // for ActChoose, the unknown name that was given, if any
	Proposal   *Posted   // the one accepted, or the thread's latest
	Reason     string    // for ActRefuse, in Markdown
	Branches   []Named   // for ActGenerate, the targets named so far, oldest first
}

// CommandIDs returns the ids of the comments that the task answers.
func (t Task) CommandIDs() []string {
	ids := make([]string, len(t.Commands))
	for i, command := range t.Commands {
		ids[i] = command.ID
	}
	return ids
}

// answers reports whether a reply made for t also answers other.
func (t Task) answers(other Task) bool {
	if t.Action == ActAccept && other.Action == ActAccept {
		return t.Proposal.Comment.ID == other.Proposal.Comment.ID
	}
	return t.Action == other.Action && t.Repository == other.Repository && t.Reason == other.Reason &&
		slices.EqualFunc(t.Commands, other.Commands, func(a, b Command) bool { return a.ID == b.ID && a.Text == b.Text })
}

// Decision is what is due on a thread, and where it stands.
type Decision struct {
	Tasks      []Task
	Standing   Standing
	NextNumber int  // for a new proposal
	EverLanded bool // an earlier proposal was accepted
	Held       int  // commands that wait for resume

	ledger *ledger
}

// Decide returns what is due. It fails only on a thread that a newer release wrote to.
func (r Reading) Decide(served []Repository) (Decision, error) {
	l := replay(r, served)
	if l.newest > FooterVersion {
		return Decision{}, fault.New(fault.Lasting, "a reply here has footer format %d, and this release reads up to %d", l.newest, FooterVersion).
			WithCure("upgrade devagent")
	}
	decision := Decision{Tasks: l.tasks(), Standing: l.standing, NextNumber: 1, Held: len(l.held), ledger: l}
	for _, posted := range l.proposals {
		decision.NextNumber = max(decision.NextNumber, posted.Number+1)
		decision.EverLanded = decision.EverLanded || posted.Fate == Landed
	}
	if len(decision.Tasks) == 0 && untidy(r.thread, l.standing.State()) {
		decision.Tasks = []Task{{Action: ActTidy}}
	}
	return decision, nil
}

func (l *ledger) tasks() []Task {
	var tasks []Task
	var taken []string
	if unfinished, found := l.unfinishedAccept(); found {
		tasks, taken = []Task{unfinished}, unfinished.CommandIDs()
	}
	var resumes []Command
	for _, c := range l.open {
		switch {
		case slices.Contains(taken, c.ID):
		case c.revives:
			resumes = append(resumes, c.Command)
		default:
			tasks = merge(tasks, l.taskFor(c))
		}
	}
	slices.SortStableFunc(tasks, func(a, b Task) int {
		return slices.Index(actionOrder, a.Action) - slices.Index(actionOrder, b.Action)
	})
	// A resume is answered together with the first thing that it revived.
	for _, resume := range resumes {
		index := slices.IndexFunc(tasks, func(t Task) bool { return t.Action != ActDeny && t.Commands[0].position < resume.position })
		if index < 0 {
			tasks = merge(tasks, Task{Action: ActStatus, Commands: []Command{resume}, Proposal: l.latest()})
			continue
		}
		tasks[index].Commands = append(tasks[index].Commands, resume)
	}
	return tasks
}

func (l *ledger) taskFor(c open) Task {
	task := Task{Commands: []Command{c.Command}, Proposal: l.latest()}
	switch {
	case !c.allowed:
		task.Action = ActDeny
	case c.Verb == Accept:
		return l.judge(c)
	case c.Verb == Request && find(l.served, l.repository) == nil:
		task.Action, task.Repository = ActChoose, l.repository
	case c.Verb == Request:
		task.Action, task.Repository, task.Branches = ActGenerate, find(l.served, l.repository).Name, l.branches
	case c.Verb == Unreadable:
		task.Action = ActRefuse
		task.Reason = fmt.Sprintf("That comment is longer than %d bytes, or has too much nesting or too many links to read. Write a shorter one, and put long text in the description.", MaxCommandBytes)
	case c.Verb == Help:
		task.Action = ActHelp
	default: // status, or a resume with nothing to try again
		task.Action = ActStatus
	}
	return task
}

// merge adds a task, letting commands that get the same reply share one.
func merge(tasks []Task, task Task) []Task {
	index := slices.IndexFunc(tasks, func(t Task) bool {
		return t.Action == task.Action && t.Reason == task.Reason && t.Proposal == task.Proposal
	})
	if index < 0 {
		return append(tasks, task)
	}
	tasks[index].Commands = append(tasks[index].Commands, task.Commands...)
	return tasks
}

// Due returns the task as it stands now, if a reply made for it is still wanted.
func (d Decision) Due(task Task) (Task, bool) {
	index := slices.IndexFunc(d.Tasks, task.answers)
	if index < 0 {
		return Task{}, false
	}
	return d.Tasks[index], true
}
