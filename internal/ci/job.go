package ci

import "strconv"

// Job is the Azure Pipelines job that devagent runs in. Outside one it is zero.
type Job struct {
	BuildID      int
	DefinitionID int
	Commit       string // of the pipeline's own repository
	Staging      string // a folder for files to publish
	OneOfSeveral bool   // a matrix or parallel job, which cannot speak for the whole run
}

// Detect reads the job from the agent's variables.
func Detect(getenv func(string) string) Job {
	number := func(name string) int {
		n, _ := strconv.Atoi(getenv(name))
		return n
	}
	return Job{
		BuildID:      number("BUILD_BUILDID"),
		DefinitionID: number("SYSTEM_DEFINITIONID"),
		Commit:       getenv("BUILD_SOURCEVERSION"),
		Staging:      getenv("BUILD_ARTIFACTSTAGINGDIRECTORY"),
		OneOfSeveral: number("SYSTEM_TOTALJOBSINPHASE") > 1,
	}
}

// InPipeline reports whether there is a job.
func (j Job) InPipeline() bool { return j.BuildID != 0 && j.DefinitionID != 0 }
