// Command devagent turns mentions on Azure DevOps work items into proposals,
// and accepted proposals into pull requests.
package main

import (
	"os"

	"devagent/internal/cli"
)

func main() { os.Exit(cli.Main()) }
