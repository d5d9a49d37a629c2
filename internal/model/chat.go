package model

import (
	"cmp"
	"context"
	"errors"

	"github.com/sashabaranov/go-openai"
)

// chat is a history in the form of Chat Completions.
type chat struct {
	client   *Client
	messages []openai.ChatCompletionMessage
	ids      callIDs
	extras   map[int]extras // by the index of their message
	// completionTokens names the limit max_completion_tokens, which reasoning
	// models demand and some local servers ignore.
	completionTokens bool
}

func newChat(client *Client, instructions string) *chat {
	return &chat{
		client:   client,
		messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: instructions}},
		ids:      callIDs{},
		extras:   map[int]extras{},
	}
}

func (c *chat) say(text string) {
	if last := &c.messages[len(c.messages)-1]; last.Role == openai.ChatMessageRoleUser {
		last.Content += "\n\n" + text // some chat templates refuse two user messages in a row
		return
	}
	c.messages = append(c.messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: text})
}

func (c *chat) answer(call Call, result string) {
	c.messages = append(c.messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: result})
}

func (c *chat) next(ctx context.Context, tools []Tool, requireCall bool) (Reply, error) {
	library := c.client.library(exchange{client: c.client, editRequest: c.restoreExtras, editReply: c.keepExtras})
	response, err := library.CreateChatCompletion(ctx, c.request(tools, requireCall))
	if !c.completionTokens && (errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) || refusedFor(err, "max_completion_tokens")) {
		c.completionTokens = true
		response, err = library.CreateChatCompletion(ctx, c.request(tools, requireCall))
	}
	reply := Reply{InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens}
	if err != nil {
		return reply, err
	}
	if len(response.Choices) == 0 {
		return reply, errNotAReply
	}
	choice := response.Choices[0]
	switch {
	case choice.FinishReason == openai.FinishReasonLength:
		return reply, errCutOff
	case choice.FinishReason == openai.FinishReasonContentFilter, choice.Message.Refusal != "":
		return reply, errFiltered
	case choice.FinishReason == "error": // a gateway's word for a provider that broke off
		return reply, errUnfinished
	}
	reply.Text, reply.Calls = c.remember(choice.Message)
	return reply, nil
}

func (c *chat) request(tools []Tool, requireCall bool) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: c.client.endpoint.Name, Messages: c.messages}
	if c.completionTokens {
		request.MaxCompletionTokens = c.client.endpoint.MaxOutputTokens
	} else {
		request.MaxTokens = c.client.endpoint.MaxOutputTokens //nolint:staticcheck // the only limit that Ollama reads
	}
	for _, tool := range tools {
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(tool.definition())})
	}
	if requireCall {
		request.ToolChoice = "required"
	}
	return request
}

// remember appends a repaired copy of the model's message to the history.
func (c *chat) remember(received openai.ChatCompletionMessage) (text string, calls []Call) {
	text = received.Content
	for _, part := range received.MultiContent {
		text += part.Text
	}
	kept := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: text, ReasoningContent: received.ReasoningContent}
	for _, sent := range received.ToolCalls {
		call := c.ids.newCall(sent.ID, sent.Function.Name, sent.Function.Arguments)
		calls = append(calls, call)
		kept.ToolCalls = append(kept.ToolCalls, openai.ToolCall{
			ID:       call.ID,
			Type:     openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: string(call.Arguments)},
		})
	}
	if len(calls) == 0 {
		kept.Content = cmp.Or(text, "(no reply)")
	}
	c.messages = append(c.messages, kept)
	return text, calls
}

func (t Tool) definition() openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
}
