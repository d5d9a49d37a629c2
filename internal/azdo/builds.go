package azdo

import (
	"context"
	"fmt"
	"time"

	"github.com/microsoft/azure-devops-go-api/azuredevops/v7/build"

	"devagent/internal/guard"
)

// LastTagged returns when the pipeline's latest run with the tag began, or zero if there is none.
func (c *Client) LastTagged(ctx context.Context, definition int, tag string) (time.Time, error) {
	found, err := c.builds.GetBuilds(ctx, build.GetBuildsArgs{
		Project: &c.Project, Definitions: &[]int{definition}, TagFilters: &[]string{tag},
		QueryOrder: &build.BuildQueryOrderValues.StartTimeDescending, Top: new(1),
	})
	if err != nil {
		return time.Time{}, c.explain("list this pipeline's runs", err)
	}
	if len(found.Value) == 0 {
		return time.Time{}, nil
	}
	return value(found.Value[0].StartTime).Time, nil
}

// TagBuild adds a tag to a run.
func (c *Client) TagBuild(ctx context.Context, id int, tag string) error {
	doing := fmt.Sprint("tag run ", id)
	ctx, err := c.Guard.Permit(ctx, guard.Write{Action: doing, Project: c.Project})
	if err != nil {
		return err
	}
	if _, err := c.builds.AddBuildTag(ctx, build.AddBuildTagArgs{Project: &c.Project, BuildId: &id, Tag: &tag}); err != nil {
		return c.explain(doing, err)
	}
	return nil
}
