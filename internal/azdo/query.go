package azdo

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	wit "github.com/microsoft/azure-devops-go-api/azuredevops/v7/workitemtracking"

	"devagent/internal/workitem"
)

const (
	// tooManyMatches is the code for a query with over 20,000 results, which cannot be paged.
	tooManyMatches = "VS402337"
	// maxWordsOperand is the longest text that CONTAINS WORDS takes.
	maxWordsOperand = 100
	maxSearchWords  = 5
)

// closedStates are the Completed and Removed states of the stock processes.
var closedStates = []string{"Closed", "Completed", "Done", "Removed"}

// Scope narrows the items that are looked at. An empty list allows any.
type Scope struct {
	AreaPaths []string
	Types     []string
	Assignees []string
}

// Filter is a further set of conditions. Zero fields are left out.
type Filter struct {
	AnyTag       []string
	Open         bool
	ChangedSince time.Time // and has comments
	CommentWord  string    // found through the full-text index, which lags
}

// Matches are a query's ids, with the server's time when it ran.
type Matches struct {
	IDs  []int
	AsOf time.Time
}

// Find returns the items in scope that pass the filter.
func (c *Client) Find(ctx context.Context, scope Scope, filter Filter) (Matches, error) {
	clauses := slices.Concat(
		anyOf("[System.AreaPath] UNDER ", c.fullAreaPaths(scope.AreaPaths)),
		anyOf("[System.WorkItemType] = ", scope.Types),
		anyOf("[System.AssignedTo] = ", scope.Assignees),
		anyOf("[System.Tags] CONTAINS ", filter.AnyTag),
	)
	if filter.Open {
		for _, state := range closedStates {
			clauses = append(clauses, "[System.State] <> "+literal(state))
		}
	}
	if filter.CommentWord != "" {
		clauses = append(clauses, "[System.History] CONTAINS WORDS "+literal(filter.CommentWord))
	}
	if filter.ChangedSince.IsZero() {
		return c.query(ctx, clauses, "[System.Id]", nil)
	}
	return c.queryWindow(ctx, append(clauses, "[System.CommentCount] > 0"), filter.ChangedSince, time.Time{})
}

// queryWindow splits a window that holds too many items. A zero end is open.
func (c *Client) queryWindow(ctx context.Context, clauses []string, from, to time.Time) (Matches, error) {
	window := append(slices.Clip(clauses), "[System.ChangedDate] >= "+dateLiteral(from))
	if !to.IsZero() {
		window = append(window, "[System.ChangedDate] < "+dateLiteral(to))
	}
	matches, err := c.query(ctx, window, "[System.Id]", nil)
	if !refusalIn(err).has(tooManyMatches) {
		return matches, err
	}
	end := to
	if end.IsZero() {
		end = time.Now()
	}
	half := (end.Sub(from) / 2).Truncate(time.Second)
	if half <= 0 {
		return matches, err
	}
	earlier, err := c.queryWindow(ctx, clauses, from, from.Add(half))
	if err != nil {
		return earlier, err
	}
	later, err := c.queryWindow(ctx, clauses, from.Add(half), to)
	later.IDs = append(earlier.IDs, later.IDs...)
	return later, err
}

var searchWord = regexp.MustCompile(`[\pL\pN_]{2,}`)

// SearchItems returns the project's most recently changed items that hold every word of the query.
func (c *Client) SearchItems(ctx context.Context, query string, limit int) ([]workitem.Item, error) {
	var indexed, plain []string
	for _, word := range searchWord.FindAllString(query, maxSearchWords) {
		word = literal(string([]rune(word)[:min(len([]rune(word)), maxWordsOperand)]))
		plain = append(plain, "[System.Title] CONTAINS "+word)
		indexed = append(indexed, "([System.Title] CONTAINS "+word+" OR [System.Description] CONTAINS WORDS "+word+")")
	}
	if len(plain) == 0 {
		return nil, nil
	}
	const newestFirst = "[System.ChangedDate] DESC"
	matches, err := c.query(ctx, indexed, newestFirst, &limit)
	if refusalIn(err).status != 0 { // a server without the full-text index
		matches, err = c.query(ctx, plain, newestFirst, &limit)
	}
	if err != nil {
		return nil, err
	}
	return c.Items(ctx, matches.IDs)
}

func (c *Client) query(ctx context.Context, clauses []string, order string, top *int) (Matches, error) {
	where := strings.Join(append([]string{"[System.TeamProject] = " + literal(c.Project)}, clauses...), " AND ")
	result, err := c.items.QueryByWiql(ctx, wit.QueryByWiqlArgs{
		Project: &c.Project, TimePrecision: new(true), Top: top,
		Wiql: &wit.Wiql{Query: new("SELECT [System.Id] FROM WorkItems WHERE " + where + " ORDER BY " + order)},
	})
	if err != nil {
		return Matches{}, c.explain("query work items", err)
	}
	matches := Matches{AsOf: value(result.AsOf).Time}
	for _, reference := range value(result.WorkItems) {
		matches.IDs = append(matches.IDs, value(reference.Id))
	}
	return matches, nil
}

// FullAreaPath spells an area path as the server does: with backslashes, and beginning with the project.
func (c *Client) FullAreaPath(path string) string {
	path = strings.Trim(strings.ReplaceAll(path, "/", `\`), `\`)
	if root, _, _ := strings.Cut(path, `\`); strings.EqualFold(root, c.Project) {
		return path
	}
	return c.Project + `\` + path
}

func (c *Client) fullAreaPaths(paths []string) []string {
	full := make([]string, len(paths))
	for i, path := range paths {
		full[i] = c.FullAreaPath(path)
	}
	return full
}

// anyOf returns one clause that holds if the test holds for any value, or none for no values.
func anyOf(test string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	tests := make([]string, len(values))
	for i, operand := range values {
		tests[i] = test + literal(operand)
	}
	return []string{"(" + strings.Join(tests, " OR ") + ")"}
}

func literal(operand string) string { return "'" + strings.ReplaceAll(operand, "'", "''") + "'" }

func dateLiteral(at time.Time) string { return literal(at.UTC().Format(time.RFC3339)) }
