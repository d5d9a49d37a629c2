package generate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"devagent/internal/retrieval"
)

const (
	shortlistLength = 15
	maxQueryBytes   = 8_000
	maxQuestions    = 10

	maxPlanBytes     = 8_000
	maxAnswerBytes   = 16_000
	maxQuestionBytes = 1_000
)

func (j *job) plan(ctx context.Context, b briefing) error {
	var err error
	if b.Shortlist, err = j.shortlist(ctx); err != nil {
		return err
	}
	b.Repository = paragraphs(
		j.block("repository", "Name: "+j.line(j.Repository, maxLabelBytes)+"\nBranch: "+j.line(j.Target, maxLabelBytes)),
		j.listDir(ctx, arguments{}).shown,
	)
	b.Task = "Look up what you need, then call submit_plan, answer_question or ask_clarification."
	p := &phase{
		name:     phasePlanning,
		briefing: b,
		lookups: map[string]lookupFunc{
			toolSearchCode:  j.searchCode,
			toolReadFile:    j.readFile,
			toolListDir:     j.listDir,
			toolSearchItems: j.searchItems,
			toolGetItem:     j.getItems,
			toolGetItems:    j.getItems,
		},
		replies: map[string]replyFunc{
			toolSubmitPlan: j.takePlan,
			toolAsk:        j.takeQuestions,
			toolAnswer:     j.takeAnswer,
		},
	}
	err = j.runPhase(ctx, p, j.Planning)
	for _, found := range p.made {
		j.result.Lookups = append(j.result.Lookups, found.Lookup)
	}
	return err
}

// shortlist ranks the files against the request. What matters most comes first
// in the query, because a long one is cut.
func (j *job) shortlist(ctx context.Context) (string, error) {
	words := []string{j.Item.Title}
	for _, turn := range j.Conversation {
		if turn.Unanswered {
			words = append(words, turn.Text)
		}
	}
	words = append(words, j.result.Triage)
	for _, section := range markdownSections(j.Item) {
		words = append(words, section.Text)
	}
	ranked, err := retrieval.Rank(ctx, j.tree, prefix(paragraphs(words...), maxQueryBytes), shortlistLength)
	if err != nil {
		return "", fmt.Errorf("the repository's files could not be read: %w", err)
	}
	return j.rankedBlock(ranked), nil
}

func (s screen) rankedBlock(ranked []retrieval.Result) string {
	paths := make([]string, len(ranked))
	for i, file := range ranked {
		paths[i] = file.Path
	}
	return s.proseBlock("paths", strings.Join(paths, "\n"), maxPathListBytes)
}

func (j *job) takePlan(args arguments) error {
	summary := j.prose(args.Summary, maxPlanBytes)
	if summary == "" {
		return errors.New("summary is empty")
	}
	j.result.Kind, j.result.Plan, j.planned = Patch, summary, args.Files
	return nil
}

func (j *job) takeAnswer(args arguments) error {
	answer := j.prose(args.Answer, maxAnswerBytes)
	if answer == "" {
		return errors.New("answer is empty")
	}
	j.result.Kind, j.result.Answer = Answer, answer
	return nil
}

func (j *job) takeQuestions(args arguments) error {
	var questions []string
	for _, question := range args.Questions {
		if question = j.prose(question, maxQuestionBytes); question != "" && len(questions) < maxQuestions {
			questions = append(questions, question)
		}
	}
	if len(questions) == 0 {
		return errors.New("questions is empty")
	}
	j.result.Kind, j.result.Questions = Questions, questions
	return nil
}
