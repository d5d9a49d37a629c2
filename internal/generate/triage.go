package generate

import (
	"context"
	"time"

	"devagent/internal/fault"
)

const (
	maxTriageBytes = 2_000
	// triageTimeout keeps an optional phase from using up the time of those that matter.
	triageTimeout = 2 * time.Minute
)

// triage summarizes the request. The other phases see the request too, so they
// go on without a summary if no model gives one.
func (j *job) triage(ctx context.Context) {
	if j.Previous != nil && j.Previous.Triage != "" {
		j.result.Triage = j.Previous.Triage
		return
	}
	ctx, cancel := context.WithTimeoutCause(ctx, triageTimeout, fault.New(fault.Passing, "triage gets %s", triageTimeout).WithCure("planning goes on without a summary"))
	defer cancel()
	b := j.subject()
	b.Task = "Write the summary."
	// Each failure has been observed.
	_ = j.withFallback(ctx, phaseTriage, j.Triage, func(a attempt) error {
		reply, err := a.ask(ctx, a.client.Start(instructions(phaseTriage), b.String()), nil)
		if err != nil {
			return err
		}
		if j.result.Triage = j.prose(reply.Text, maxTriageBytes); j.result.Triage == "" {
			return fault.New(fault.Lasting, "the model %s gave no summary", a.client.Name())
		}
		return nil
	})
}
