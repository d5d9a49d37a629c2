package azdo

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/git"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/webapi"

	"devagent/internal/fault"
	"devagent/internal/guard"
)

// PullRequest is a pull request in any status.
type PullRequest struct {
	ID     int
	Status string // active, abandoned or completed
	URL    string // its page

	head     string // the source commit that was last merged
	artifact string
}

// Active reports whether the pull request is still open.
func (p PullRequest) Active() bool { return p.Status == string(git.PullRequestStatusValues.Active) }

// NewPullRequest is a pull request to open.
type NewPullRequest struct {
	Source, Target     string
	Title, Description string
	WorkItem           int
}

// PullRequests lists those from one branch to another, in any status.
func (r *Repository) PullRequests(ctx context.Context, source, target string) ([]PullRequest, error) {
	criteria := git.GitPullRequestSearchCriteria{
		SourceRefName: new(headsPrefix + source), TargetRefName: new(headsPrefix + target), Status: &git.PullRequestStatusValues.All,
	}
	listed, err := everyPage(0, func(top, skip *int) (*[]git.GitPullRequest, error) {
		return r.client.git.GetPullRequests(ctx, git.GetPullRequestsArgs{Project: &r.Project, RepositoryId: &r.id, SearchCriteria: &criteria, Top: top, Skip: skip})
	})
	if err != nil {
		return nil, r.client.explain("list pull requests", err)
	}
	var pulls []PullRequest
	for _, raw := range listed {
		if raw.ForkSource == nil { // a fork's branch only shares the name
			pulls = append(pulls, r.plainPullRequest(raw))
		}
	}
	return pulls, nil
}

// Carried reports whether the pull request holds the commit, or did before its branch was rewritten.
func (r *Repository) Carried(ctx context.Context, pull PullRequest, commit string) (bool, error) {
	if pull.head == commit {
		return true, nil
	}
	doing := fmt.Sprint("read pull request ", pull.ID)
	iterations, err := r.client.git.GetPullRequestIterations(ctx, git.GetPullRequestIterationsArgs{Project: &r.Project, RepositoryId: &r.id, PullRequestId: &pull.ID})
	if err != nil {
		return false, r.client.explain(doing, err)
	}
	if slices.ContainsFunc(value(iterations), func(i git.GitPullRequestIteration) bool { return value(value(i.SourceRefCommit).CommitId) == commit }) {
		return true, nil
	}
	commits, err := r.client.git.GetPullRequestCommits(ctx, git.GetPullRequestCommitsArgs{Project: &r.Project, RepositoryId: &r.id, PullRequestId: &pull.ID})
	if err != nil {
		return false, r.client.explain(doing, err)
	}
	return slices.ContainsFunc(commits.Value, func(c git.GitCommitRef) bool { return value(c.CommitId) == commit }), nil
}

// OpenPullRequest opens one, and asks the server to link the work item.
func (r *Repository) OpenPullRequest(ctx context.Context, pull NewPullRequest) (PullRequest, error) {
	doing := "open a pull request from " + pull.Source
	ctx, err := r.client.Guard.Permit(ctx, guard.Write{Action: doing, Project: r.Project})
	if err != nil {
		return PullRequest{}, err
	}
	created, err := r.client.git.CreatePullRequest(ctx, git.CreatePullRequestArgs{
		Project: &r.Project, RepositoryId: &r.id,
		GitPullRequestToCreate: &git.GitPullRequest{
			SourceRefName: new(headsPrefix + pull.Source), TargetRefName: new(headsPrefix + pull.Target),
			Title: &pull.Title, Description: &pull.Description,
			WorkItemRefs: &[]webapi.ResourceRef{{Id: new(strconv.Itoa(pull.WorkItem))}},
		},
	})
	if refusalIn(err).has("TF401179") {
		return PullRequest{}, fault.New(fault.Passing, "could not %s: an active pull request exists", doing)
	}
	if err != nil {
		return PullRequest{}, r.client.explain(doing, err)
	}
	return r.plainPullRequest(*created), nil
}

func (r *Repository) plainPullRequest(raw git.GitPullRequest) PullRequest {
	id := strconv.Itoa(value(raw.PullRequestId))
	return PullRequest{
		ID:       value(raw.PullRequestId),
		Status:   string(value(raw.Status)),
		URL:      r.WebURL + "/pullrequest/" + id,
		head:     value(value(raw.LastMergeSourceCommit).CommitId),
		artifact: "vstfs:///Git/PullRequestId/" + r.client.projectID + "%2F" + r.id + "%2F" + id,
	}
}
