package config

import (
	"cmp"
	"regexp"
	"strings"

	"devagent/internal/fault"
)

const (
	envOrganization = "ADO_ORG_URL"
	envProject      = "ADO_PROJECT"
	envRepository   = "ADO_REPOSITORY"
	envToken        = "ADO_PAT"
	envModelURL     = "DEVAGENT_MODEL_URL"
	envModel        = "DEVAGENT_MODEL"
	envModelKey     = "DEVAGENT_MODEL_KEY"

	envJobOrganization = "SYSTEM_COLLECTIONURI"
	envJobProject      = "SYSTEM_TEAMPROJECT"
	envJobRepository   = "BUILD_REPOSITORY_NAME"
	envJobProvider     = "BUILD_REPOSITORY_PROVIDER"
	envJobToken        = "SYSTEM_ACCESSTOKEN"
)

var (
	// Azure Pipelines passes on $(name) as it is when no such variable exists.
	unexpanded = regexp.MustCompile(`^\$\([\w. -]+\)$`)
	jwtForm    = regexp.MustCompile(`^eyJ[\w-]+\.[\w-]+\.[\w-]*$`)
	tokenForm  = regexp.MustCompile(`^[!-~]+$`)
)

type environment func(string) string

func (e environment) get(name string) string {
	set := strings.TrimSpace(e(name))
	// The Windows command prompt keeps the quotes of set NAME="value".
	if len(set) >= 2 && set[0] == '"' && set[len(set)-1] == '"' {
		set = strings.TrimSpace(set[1 : len(set)-1])
	}
	if unexpanded.MatchString(set) {
		return ""
	}
	return set
}

func (s *Settings) readConnection(env environment) {
	s.Organization = cmp.Or(env.get(envOrganization), s.Organization, env.get(envJobOrganization))
	if clean, bad := organizationURL(s.Organization); bad == nil {
		s.Organization = clean
	}
	s.Project = cmp.Or(env.get(envProject), s.Project, env.get(envJobProject))
	s.Repository = cmp.Or(env.get(envRepository), s.Repository)
	// A pipeline kept on GitHub names a repository that Azure Repos does not have.
	if provider := env.get(envJobProvider); provider == "" || strings.EqualFold(provider, "TfsGit") {
		s.Repository = cmp.Or(s.Repository, env.get(envJobRepository))
	}
	jobToken := env.get(envJobToken)
	s.Token = cmp.Or(env.get(envToken), jobToken)
	s.TokenIsBearer = s.Token != "" && (s.Token == jobToken || jwtForm.MatchString(s.Token))
	s.secrets = []string{jobToken, env.get(envModelKey)}
}

// RequireConnection names, in one sentence, all that is missing or malformed of
// what it takes to reach Azure DevOps.
func (s Settings) RequireConnection() error {
	var problems, cures []string
	report := func(name, problem, wanted string) {
		problems, cures = append(problems, name+" "+problem), append(cures, name+" to "+wanted)
	}
	const (
		unset  = "is not set"
		anyURL = "a URL like https://dev.azure.com/ORGANIZATION"
		anyPAT = "a personal access token (in a pipeline, to $(System.AccessToken))"
	)
	if s.Organization == "" {
		report(envOrganization, unset, anyURL)
	} else if _, bad := organizationURL(s.Organization); bad != nil {
		report(envOrganization, bad.problem, anyURL)
	}
	for _, name := range []struct{ variable, value, of string }{
		{envProject, s.Project, "the project's name"},
		{envRepository, s.Repository, "the repository's name"},
	} {
		if name.value == "" {
			report(name.variable, unset, name.of)
		} else if strings.ContainsAny(name.value, "/\\\r\n") {
			report(name.variable, "is not a plain name", name.of)
		}
	}
	if s.Token == "" {
		report(envToken, unset, anyPAT)
	} else if !tokenForm.MatchString(s.Token) {
		report(envToken, "holds a space or another character that no token has", anyPAT)
	}
	if problems == nil {
		return nil
	}
	return fault.New(fault.Usage, "%s", enumerate(problems)).WithCure("set %s", enumerate(cures))
}

func enumerate(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
