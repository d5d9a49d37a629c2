package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON schema
}

// Reply is one turn of the model's.
type Reply struct {
	Text         string
	Calls        []Call
	InputTokens  int
	OutputTokens int
}

// dialect is one API's form of a conversation's history.
type dialect interface {
	say(text string)
	answer(call Call, result string)
	// next sends the history and appends the model's turn to it.
	next(ctx context.Context, tools []Tool, requireCall bool) (Reply, error)
}

// Conversation is a history that only grows, so that servers can cache it.
// It is not safe for concurrent use, and it is over after an error.
type Conversation struct {
	client      *Client
	history     dialect
	requireCall bool
}

// Start begins a conversation; nothing is sent until [Conversation.Next].
func (c *Client) Start(instructions, prompt string) *Conversation {
	var history dialect = newChat(c, instructions)
	if c.endpoint.API == Responses {
		history = &responses{client: c, instructions: instructions, ids: callIDs{}}
	}
	history.say(prompt)
	return &Conversation{client: c, history: history}
}

// Answer gives a call its result. Every call of a reply must be answered
// before anything else is said.
func (c *Conversation) Answer(call Call, result string) {
	c.history.answer(call, cmp.Or(result, "(no output)")) // servers refuse a message without content
}

// Insist says text, and from now on asks the server to allow only tool calls.
// Not every server obeys.
func (c *Conversation) Insist(text string) {
	c.history.say(text)
	c.requireCall = true
}

// thinking is the reasoning that some local servers leave in the text.
var thinking = regexp.MustCompile(`(?s)^\s*<think>.*?</think>`)

// Next asks for the model's next turn. With an error the reply holds nothing
// but the tokens that were spent.
func (c *Conversation) Next(ctx context.Context, tools []Tool) (Reply, error) {
	if c.client.invalid != nil {
		return Reply{}, c.client.invalid
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.client.endpoint.Timeout, errTimeout)
	defer cancel()
	reply, err := c.history.next(ctx, tools, c.requireCall && len(tools) > 0)
	if c.requireCall && refusedFor(err, "tool_choice") {
		c.requireCall = false
		reply, err = c.history.next(ctx, tools, false)
	}
	if err != nil {
		return Reply{InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens}, c.client.describe(ctx, err)
	}
	reply.Text = strings.TrimSpace(thinking.ReplaceAllString(reply.Text, ""))
	return reply, nil
}

// Call is one use of a tool.
type Call struct {
	ID        string
	Name      string
	Arguments json.RawMessage // always a JSON object
	Malformed error           // why the arguments that the model sent could not be used
}

var (
	validName  = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	codeFenced = regexp.MustCompile("(?s)^```(?:json)?(.*)```$")
)

// callIDs are the ids that a conversation has used.
type callIDs map[string]bool

// newCall repairs what models get wrong in a call, because a server would
// refuse every later request that repeated it.
func (used callIDs) newCall(id, name, arguments string) Call {
	for n := len(used); id == "" || used[id]; n++ {
		id = fmt.Sprintf("call%05d", n) // Mistral takes nine letters and digits, and nothing else
	}
	used[id] = true
	if name = strings.TrimPrefix(name, "functions."); !validName.MatchString(name) {
		name = "unnamed"
	}
	call := Call{ID: id, Name: name}
	call.Arguments, call.Malformed = argumentsObject(arguments)
	return call
}

// argumentsObject also takes an object that is fenced or encoded twice.
func argumentsObject(arguments string) (json.RawMessage, error) {
	var inner string
	if json.Unmarshal([]byte(arguments), &inner) == nil {
		arguments = inner
	}
	arguments = strings.TrimSpace(codeFenced.ReplaceAllString(strings.TrimSpace(arguments), "$1"))
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &fields); err != nil {
		return json.RawMessage("{}"), fmt.Errorf("the arguments are not one JSON object: %w", err)
	}
	if len(fields) == 0 {
		return json.RawMessage("{}"), nil
	}
	return json.RawMessage(arguments), nil
}
