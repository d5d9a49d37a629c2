package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"devagent/internal/fault"
	"devagent/internal/guard"
)

// update is a branch's move from one commit to another; from is zero to create it.
type update struct {
	branch   string
	from, to plumbing.Hash
}

// Push moves branch to c if it is now at expected; "" or forty zeros means that
// it must not exist. A branch that is already at c is a success. If it is
// anywhere else, or its name clashes, the error is [ErrBranchTaken].
func (r *Repository) Push(ctx context.Context, c *Commit, branch, expected string) error {
	permitted, err := r.remote.Guard.Permit(ctx, guard.Write{
		Action: "push to " + branch, Project: r.remote.Project, Branch: branch, DefaultBranch: r.remote.DefaultBranch,
	})
	if err != nil {
		return err
	}
	if plumbing.NewBranchReferenceName(branch).Validate() != nil {
		return badDraft("%q is not a valid branch name", branch)
	}
	from, err := parseHash(cmp.Or(expected, plumbing.ZeroHash.String()))
	if err != nil {
		return err
	}
	u := update{branch, from, plumbing.NewHash(c.Hash)}
	pushErr := r.server.push(permitted, u, c.pack)
	if pushErr == nil || errors.Is(pushErr, ErrBranchTaken) {
		return pushErr
	}
	// A lost reply may hide a success, and servers word a lost race in many ways.
	if now, err := r.server.discover(ctx, uploadPack); err == nil {
		if settled, outcome := u.settledBy(now.branches); settled {
			return outcome
		}
	}
	return pushErr
}

// settledBy reports whether the branches leave nothing to push, because the
// update has happened (the outcome is nil) or can no longer happen.
func (u update) settledBy(branches map[string]plumbing.Hash) (settled bool, outcome error) {
	switch current, exists := branches[u.branch]; {
	case current == u.to:
		return true, nil
	case current == u.from && exists:
		return false, nil
	case exists:
		return true, branchTaken("the branch %s holds other work (commit %s)", u.branch, current)
	case !u.from.IsZero():
		return true, branchTaken("the branch %s has been deleted", u.branch)
	}
	for _, other := range slices.Sorted(maps.Keys(branches)) {
		if branchesClash(u.branch, other) {
			return true, branchTaken("the branch %s cannot be created beside the branch %s", u.branch, other)
		}
	}
	return false, nil
}

func branchTaken(format string, args ...any) error {
	return &fault.Error{Cause: fmt.Sprintf(format, args...), Cure: "nothing was overwritten, so ask for a new proposal", Err: ErrBranchTaken}
}

func (s server) push(ctx context.Context, u update, objects []byte) error {
	to, err := s.discover(ctx, receivePack)
	if err != nil {
		return err
	}
	if settled, outcome := u.settledBy(to.branches); settled {
		return outcome
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(to.capabilities)
	if to.capabilities.Supports(capability.Sideband64k) {
		_ = request.Capabilities.Set(capability.Sideband64k) // fails only for a capability that takes a value
	}
	request.Commands = []*packp.Command{{Name: plumbing.NewBranchReferenceName(u.branch), Old: u.from, New: u.to}}
	request.Packfile = io.NopCloser(bytes.NewReader(objects))
	var body bytes.Buffer
	if err := request.Encode(&body); err != nil {
		return fault.From(err)
	}
	reply, err := s.post(ctx, to, body.Bytes())
	if err != nil {
		return err
	}
	defer reply.Close()
	return s.readReport(ctx, io.LimitReader(reply, maxMessageBytes), request.Capabilities)
}

// readReport returns nil only if the server says that it moved the branch.
func (s server) readReport(ctx context.Context, reply io.Reader, asked *capability.List) error {
	var messages strings.Builder
	data, err := io.ReadAll(demultiplex(reply, asked, &messages))
	if err != nil {
		return s.brokenReply(ctx, err)
	}
	report := packp.NewReportStatus()
	if err := report.Decode(bytes.NewReader(data)); err != nil {
		return s.brokenReply(ctx, err)
	}
	if err := report.Error(); err != nil {
		return s.refusal(err.Error() + " " + messages.String())
	}
	if len(report.CommandStatuses) == 0 {
		return s.brokenReply(ctx, io.ErrUnexpectedEOF)
	}
	return nil
}
