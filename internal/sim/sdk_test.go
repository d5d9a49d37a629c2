package sim_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/microsoft/azure-devops-go-api/azuredevops/v7"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/build"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/core"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/git"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/identity"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/location"
	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/webapi"
	wi "github.com/microsoft/azure-devops-go-api/azuredevops/v7/workitemtracking"

	"devagent/internal/sim"
)

// The SDK's session id is an unguarded global, so only this test uses the SDK.
func TestTheUnmodifiedSDK(t *testing.T) {
	bothWays(t, sim.Switches{OnPremises: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w, _ := startWithCode(t, switches)
		// The SDK remembers routes by address for good, and ports are reused: a user name keeps the two apart.
		address := strings.Replace(w.URL, "://", pick(on, "://server@", "://cloud@"), 1)
		connection := azuredevops.NewPatConnection(address, "agent")
		self := must(location.NewClient(t.Context(), connection).GetConnectionData(t.Context(), location.GetConnectionDataArgs{}))
		equal(t, self.AuthenticatedUser.Id.String(), w.IdentityID("agent"))
		equal(t, (*self.AuthenticatedUser.SubjectDescriptor)[:4], "svc.")
		equal(t, string(*self.DeploymentType), pick(on, "onPremises", "hosted"))

		sdkPeople(t, w, connection)
		sdkWorkItems(t, connection)
		sdkPullRequests(t, connection)
		sdkBuilds(t, w, connection)
	})
}

func sdkPeople(t *testing.T, w *world, connection *azuredevops.Connection) {
	ctx := t.Context()
	client := must(core.NewClient(ctx, connection))
	found := must(client.GetProject(ctx, core.GetProjectArgs{ProjectId: new(project)}))
	equal(t, len(*must(client.GetTeams(ctx, core.GetTeamsArgs{ProjectId: new(found.Id.String())}))), 2)
	members := *must(client.GetTeamMembersWithExtendedProperties(ctx, core.GetTeamMembersWithExtendedPropertiesArgs{
		ProjectId: new(project), TeamId: new(found.DefaultTeam.Id.String()), Skip: new(1),
	}))
	equal(t, *members[0].Identity.Id, w.IdentityID("reviewer"))
	groups := *must(must(identity.NewClient(ctx, connection)).ReadIdentities(ctx, identity.ReadIdentitiesArgs{
		SearchFilter: new("General"), FilterValue: new(sim.Group), QueryMembership: &identity.QueryMembershipValues.Expanded,
	}))
	equal(t, (*groups[0].MemberIds)[0].String(), w.IdentityID("reviewer"))
}

func sdkWorkItems(t *testing.T, connection *azuredevops.Connection) {
	ctx, in := t.Context(), new(project)
	client := must(wi.NewClient(ctx, connection))
	bug := (*must(client.GetWorkItemTypes(ctx, wi.GetWorkItemTypesArgs{Project: in})))[0]
	equal(t, *(*bug.States)[3].Category, "Completed")

	file := must(client.CreateAttachment(ctx, wi.CreateAttachmentArgs{Project: in, FileName: new("a.txt"), UploadStream: strings.NewReader("bytes")}))
	equal(t, readAll(client.GetAttachmentContent(ctx, wi.GetAttachmentContentArgs{Project: in, Id: file.Id})), "bytes")
	id := must(client.CreateWorkItem(ctx, wi.CreateWorkItemArgs{Project: in, Type: new("User Story"), Document: &[]webapi.JsonPatchOperation{
		{Op: &webapi.OperationValues.Add, Path: new(title), Value: "A story"},
		{Op: &webapi.OperationValues.Add, Path: new("/relations/-"), Value: wi.WorkItemRelation{Rel: new("AttachedFile"), Url: file.Url}},
	}})).Id
	comment := must(client.AddComment(ctx, wi.AddCommentArgs{Project: in, WorkItemId: id, Request: &wi.CommentCreate{Text: new("hello")}}))
	equal(t, client.DeleteComment(ctx, wi.DeleteCommentArgs{Project: in, WorkItemId: id, CommentId: comment.Id}), nil)
	listed := must(client.GetComments(ctx, wi.GetCommentsArgs{Project: in, WorkItemId: id, IncludeDeleted: new(true), Order: &wi.CommentSortOrderValues.Asc}))
	equal(t, *(*listed.Comments)[0].IsDeleted, true)

	_, err := client.UpdateWorkItem(ctx, wi.UpdateWorkItemArgs{Id: id, Document: &[]webapi.JsonPatchOperation{
		{Op: &webapi.OperationValues.Test, Path: new("/rev"), Value: 1},
	}})
	conflict, _ := errors.AsType[azuredevops.WrappedError](err)
	equal(t, *conflict.TypeKey, "TestPatchOperationFailedException")

	equal(t, len(*must(client.QueryByWiql(ctx, wi.QueryByWiqlArgs{Project: in, Wiql: &wi.Wiql{Query: new(selectIDs)}})).WorkItems), 1)
	batch := *must(client.GetWorkItemsBatch(ctx, wi.GetWorkItemsBatchArgs{WorkItemGetRequest: &wi.WorkItemBatchGetRequest{
		Ids: &[]int{*id, 9}, Expand: &wi.WorkItemExpandValues.Relations, ErrorPolicy: &wi.WorkItemErrorPolicyValues.Omit,
	}}))
	equal(t, len(*batch[0].Relations), 1)
	equal(t, batch[1].Id, nil)
}

func sdkPullRequests(t *testing.T, connection *azuredevops.Connection) {
	ctx, in, repo := t.Context(), new(project), new(repoName)
	client := must(git.NewClient(ctx, connection))
	tip := must(client.GetRefs(ctx, git.GetRefsArgs{Project: in, RepositoryId: repo, Filter: new("heads/feature")})).Value[0]
	version := &git.GitVersionDescriptor{Version: tip.ObjectId, VersionType: &git.GitVersionTypeValues.Commit}
	item := git.GetItemArgs{Project: in, RepositoryId: repo, Path: new("/feature.txt"), VersionDescriptor: version, IncludeContent: new(true)}
	equal(t, *must(client.GetItem(ctx, item)).Content, "two\n")
	equal(t, readAll(client.GetItemContent(ctx, git.GetItemContentArgs(item))), "two\n")

	id := must(client.CreatePullRequest(ctx, git.CreatePullRequestArgs{Project: in, RepositoryId: repo, GitPullRequestToCreate: &git.GitPullRequest{
		Title: new("A feature"), SourceRefName: tip.Name, WorkItemRefs: &[]webapi.ResourceRef{{Id: new("1")}},
		TargetRefName: must(client.GetRepository(ctx, git.GetRepositoryArgs{Project: in, RepositoryId: repo})).DefaultBranch,
	}})).PullRequestId
	listed := *must(client.GetPullRequests(ctx, git.GetPullRequestsArgs{Project: in, RepositoryId: repo, SearchCriteria: &git.GitPullRequestSearchCriteria{
		SourceRefName: tip.Name, Status: &git.PullRequestStatusValues.All,
	}}))
	equal(t, *listed[0].LastMergeSourceCommit.CommitId, *tip.ObjectId)
	commits := must(client.GetPullRequestCommits(ctx, git.GetPullRequestCommitsArgs{Project: in, RepositoryId: repo, PullRequestId: id}))
	equal(t, *commits.Value[0].CommitId, *tip.ObjectId)
	equal(t, len(*must(client.GetPullRequestIterations(ctx, git.GetPullRequestIterationsArgs{Project: in, RepositoryId: repo, PullRequestId: id}))), 1)
	equal(t, len(*must(client.GetPullRequestWorkItemRefs(ctx, git.GetPullRequestWorkItemRefsArgs{Project: in, RepositoryId: repo, PullRequestId: id}))), 1)
	equal(t, len(*must(client.GetThreads(ctx, git.GetThreadsArgs{Project: in, RepositoryId: repo, PullRequestId: id}))), 0)
}

func sdkBuilds(t *testing.T, w *world, connection *azuredevops.Connection) {
	ctx, in, id := t.Context(), new(project), new(w.StartBuild(7))
	client := must(build.NewClient(ctx, connection))
	must(client.AddBuildTag(ctx, build.AddBuildTagArgs{Project: in, BuildId: id, Tag: new("drained")}))
	found := must(client.GetBuilds(ctx, build.GetBuildsArgs{
		Project: in, Definitions: &[]int{7}, TagFilters: &[]string{"drained"}, QueryOrder: &build.BuildQueryOrderValues.StartTimeDescending,
		MinTime: must(client.GetBuild(ctx, build.GetBuildArgs{Project: in, BuildId: id})).StartTime,
	}))
	equal(t, *found.Value[0].Id, *id)
}

func readAll(stream io.ReadCloser, err error) string {
	defer must(stream, err).Close()
	return string(must(io.ReadAll(stream)))
}
