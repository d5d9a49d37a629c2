// Drives the simulator with Microsoft's Node client, which finds routes and
// encodes values differently from the Go SDK. A test in internal/sim runs it:
//
//   node second-opinion.js URL PROJECT REPOSITORY BRANCH
//
// It comments on a new task, opens a linked pull request from BRANCH, replies
// in a thread there, and prints the ids as JSON.
"use strict";

const assert = require("node:assert/strict");
const { WebApi, getPersonalAccessTokenHandler } = require("azure-devops-node-api");
const { CommentThreadStatus, CommentType, PullRequestStatus } = require("azure-devops-node-api/interfaces/GitInterfaces");

/**
 * @param {WebApi} connection
 * @param {string} project
 * @returns {Promise<number>} the work item's id
 */
async function commentOnTask(connection, project) {
  const items = await connection.getWorkItemTrackingApi();
  const title = { op: "add", path: "/fields/System.Title", value: "Second opinion" };
  const { id } = await items.createWorkItem({}, [title], project, "Task");
  assert.ok(id);

  const posted = await items.addComment({ text: "<div>@devagent&nbsp;help<!-- hidden --></div>" }, project, id);
  const { comments } = await items.getComments(project, id);
  assert.deepEqual(comments?.map((comment) => [comment.id, comment.text]), [[posted.id, "<div>@devagent&nbsp;help</div>"]]);
  assert.ok(posted.createdDate instanceof Date);

  const stale = { op: "test", path: "/rev", value: 1 };
  await assert.rejects(items.updateWorkItem({}, [stale, title], id), { statusCode: 412, message: /VS403351/ });
  return id;
}

/**
 * @param {WebApi} connection
 * @param {{project: string, repository: string, branch: string, workItem: number}} where
 * @returns {Promise<number>} the pull request's id
 */
async function discussPullRequest(connection, { project, repository, branch, workItem }) {
  const git = await connection.getGitApi();
  const wanted = {
    title: "Second opinion",
    sourceRefName: `refs/heads/${branch}`,
    targetRefName: (await git.getRepository(repository, project)).defaultBranch,
    workItemRefs: [{ id: String(workItem) }],
  };
  const { pullRequestId } = await git.createPullRequest(wanted, repository, project);
  assert.ok(pullRequestId);
  await assert.rejects(git.createPullRequest(wanted, repository, project), { statusCode: 409, message: /TF401179/ });

  const listed = await git.getPullRequests(repository, { sourceRefName: wanted.sourceRefName }, project);
  assert.deepEqual(listed.map((found) => [found.pullRequestId, found.status]), [[pullRequestId, PullRequestStatus.Active]]);

  const opening = { status: CommentThreadStatus.Active, comments: [{ content: "Why?", commentType: CommentType.Text }] };
  const thread = await git.createThread(opening, repository, pullRequestId, project);
  assert.ok(thread.id);
  await git.createComment({ content: "Because.", parentCommentId: 1 }, repository, pullRequestId, thread.id, project);
  const { comments, status } = await git.getPullRequestThread(repository, pullRequestId, thread.id, project);
  assert.deepEqual([status, comments?.map((comment) => comment.content)], [CommentThreadStatus.Active, ["Why?", "Because."]]);
  return pullRequestId;
}

async function main() {
  const [url, project, repository, branch] = process.argv.slice(2);
  assert.ok(branch, "usage: node second-opinion.js URL PROJECT REPOSITORY BRANCH");
  const connection = new WebApi(url, getPersonalAccessTokenHandler("developer"), { socketTimeout: 30_000 });
  const workItem = await commentOnTask(connection, project);
  const pullRequest = await discussPullRequest(connection, { project, repository, branch, workItem });
  console.log(JSON.stringify({ workItem, pullRequest }));
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
