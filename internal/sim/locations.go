package sim

import (
	"net/http"
	"slices"
)

const (
	get    = http.MethodGet
	post   = http.MethodPost
	put    = http.MethodPut
	patch  = http.MethodPatch
	remove = http.MethodDelete

	repositoryTemplate  = "{project}/_apis/git/repositories/{repositoryId}"
	pullRequestTemplate = repositoryTemplate + "/pullRequests/{pullRequestId}"
)

// allLocations is the whole REST surface. The first match wins.
func (s *Server) allLocations() []location {
	return slices.Concat(s.coreLocations(), s.gitLocations(), s.buildLocations())
}

func (s *Server) coreLocations() []location {
	return []location{{
		id: "e81700f7-3be2-46de-8624-2eb35882fcaa", template: "_apis/ResourceAreas/{areaId}", version: 1, previewOnly: true,
		all: methods{get: with(s.listResourceAreas)},
	}, {
		id: "00d9565f-ed9c-4a06-9a50-00e7896ccab4", template: "_apis/ConnectionData", version: 1, previewOnly: true,
		all: methods{get: with(s.getConnectionData, "connectOptions")},
	}, {
		id: "d30a3dd1-f8ba-442a-b86a-bd0c0c383e59", template: "_apis/projects/{projectId}/teams/{teamId}", version: 3,
		all: methods{get: with(s.listTeams, "$top", "$skip", "$mine")},
		one: methods{get: with(s.getTeam)},
	}, {
		id: "294c494c-2600-4d7e-b76c-3dd50c3c95be", template: "_apis/projects/{projectId}/teams/{teamId}/members", version: 2,
		all: methods{get: with(s.listTeamMembers, "$top", "$skip")},
	}, {
		id: "603fe2ac-9723-48b9-88ad-09305aa6c6e1", template: "_apis/projects/{projectId}", version: 4,
		all: methods{get: with(s.listProjects, "$top", "$skip")},
		one: methods{get: with(s.getProject)},
	}, {
		id: "28010c54-d0c0-4c89-a5b0-1c9e188b9fb7", template: "_apis/identities", version: 1,
		all: methods{get: with(s.readIdentities, "searchFilter", "filterValue", "identityIds", "descriptors", "subjectDescriptors", "queryMembership")},
	}}
}

func (s *Server) gitLocations() []location {
	itemParameters := []string{"path", "includeContent", "download", "$format", "versionDescriptor.version", "versionDescriptor.versionType"}
	return []location{{
		id: "225f7195-f9c7-4d14-ab28-a83f7ff77e1f", template: repositoryTemplate, version: 1,
		all: methods{get: with(s.listRepositories)},
		one: methods{get: with(s.inRepository(s.getRepository))},
	}, {
		id: "2d874a60-a811-4f62-9c9f-963a6ea0a55b", template: repositoryTemplate + "/refs/{*filter}", version: 2,
		all: methods{get: with(s.inRepository(s.listRefs), "filter", "filterContains", "$top", "continuationToken")},
		one: methods{get: with(s.inRepository(s.listRefs), "filterContains", "$top", "continuationToken")},
	}, {
		id: "fb93c0db-47ed-4a31-8c20-47552878fb44", template: repositoryTemplate + "/items/{*path}", version: 1,
		all: methods{get: with(s.inRepository(s.getItem), itemParameters...)},
		one: methods{get: with(s.inRepository(s.getItem), itemParameters...)},
	}}
}

func (s *Server) buildLocations() []location {
	return []location{{
		id: "0cd358e1-9217-4d94-8269-1c1ee6f93dcf", template: "{project}/_apis/build/Builds/{buildId}", version: 7, needsProject: true,
		all: methods{get: with(s.listBuilds, "definitions", "tagFilters", "statusFilter", "queryOrder", "minTime", "maxTime", "$top", "continuationToken")},
		one: methods{get: with(s.getBuild)},
	}, {
		id: "6e6114b2-8161-44c8-8f6c-c5505782427f", template: "{project}/_apis/build/builds/{buildId}/tags/{tag}", version: 3, needsProject: true,
		all: methods{get: with(s.listBuildTags), post: with(s.addBuildTags)},
		one: methods{put: with(s.addBuildTag)},
	}}
}
