package proposal

// Step is how far one step of accepting a proposal came.
type Step struct {
	Name  string
	State StepState
}

// StepState is the outcome of a step, in words for people.
type StepState string

// The states of a step.
const (
	Done        StepState = "done"
	AlreadyDone StepState = "already done"
	StepFailed  StepState = "failed"
	NotReached  StepState = "not reached"
)
