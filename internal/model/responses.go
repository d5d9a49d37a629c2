package model

import (
	"context"

	"github.com/sashabaranov/go-openai"
)

// responses is a history in the form of the Responses API. The server stores
// nothing, so the model's output, with its encrypted reasoning, is sent back.
type responses struct {
	client       *Client
	instructions string
	input        []any
	ids          callIDs
}

func (r *responses) say(text string) {
	r.input = append(r.input, openai.ResponseInputMessage{Type: "message", Role: openai.ChatMessageRoleUser, Content: text})
}

func (r *responses) answer(call Call, result string) {
	r.input = append(r.input, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: call.ID, Output: result})
}

func (r *responses) next(ctx context.Context, tools []Tool, requireCall bool) (Reply, error) {
	library := r.client.library(exchange{client: r.client})
	request := r.request(tools, requireCall)
	response, err := library.CreateResponse(ctx, request)
	if refusedFor(err, "encrypted") { // by models that do not reason
		request.Include = nil
		response, err = library.CreateResponse(ctx, request)
	}
	var reply Reply
	if response.Usage != nil {
		reply.InputTokens, reply.OutputTokens = response.Usage.InputTokens, response.Usage.OutputTokens
	}
	if err == nil {
		err = incomplete(response)
	}
	if err != nil {
		return reply, err
	}
	reply.Text, reply.Calls = response.GetOutputText(), r.remember(objects(response.Output))
	return reply, nil
}

func (r *responses) request(tools []Tool, requireCall bool) openai.CreateResponseRequest {
	request := openai.CreateResponseRequest{
		Model:           r.client.endpoint.Name,
		Instructions:    r.instructions,
		Input:           r.input,
		MaxOutputTokens: r.client.endpoint.MaxOutputTokens,
		Store:           new(false),
		Include:         []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent},
	}
	for _, tool := range tools {
		function := openai.NewResponseFunctionTool(tool.definition())
		function.Parameters["strict"] = false // the default here would make every optional argument required
		request.Tools = append(request.Tools, function)
	}
	if requireCall {
		request.ToolChoice = "required"
	}
	return request
}

func (r *responses) remember(output []object) (calls []Call) {
	for _, item := range output {
		if item["type"] == "function_call" {
			call := r.ids.newCall(text(item["call_id"]), text(item["name"]), text(item["arguments"]))
			item["call_id"], item["name"], item["arguments"] = call.ID, call.Name, string(call.Arguments)
			calls = append(calls, call)
		}
		r.input = append(r.input, item)
	}
	return calls
}

// incomplete returns why a response must not be used, if there is a reason.
func incomplete(response openai.CreateResponseResponse) error {
	switch details := response.IncompleteDetails; {
	case details != nil && details.Reason == "content_filter":
		return errFiltered
	case response.Status == "incomplete":
		return errCutOff
	case response.Output == nil:
		return errNotAReply
	case response.Status != "" && response.Status != "completed":
		return errUnfinished
	}
	for _, item := range objects(response.Output) {
		if item["status"] == "incomplete" {
			return errCutOff
		}
		for _, part := range objects(item["content"]) {
			if part["type"] == "refusal" {
				return errFiltered
			}
		}
	}
	return nil
}

func text(value any) string {
	s, _ := value.(string)
	return s
}
