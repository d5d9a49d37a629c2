package azdo

import (
	"bytes"
	"context"
	"io"

	"github.com/google/uuid"
	wit "github.com/microsoft/azure-devops-go-api/azuredevops/v7/workitemtracking"

	"devagent/internal/conversation"
	"devagent/internal/fault"
	"devagent/internal/proposal"
)

// Store uploads a file. It belongs to no item until an update attaches it.
func (t *ItemThread) Store(ctx context.Context, thread conversation.Thread, name string, data []byte) (conversation.Attachment, error) {
	verb := "upload " + name + " for"
	ctx, err := t.permit(ctx, thread.Item, verb)
	if err != nil {
		return conversation.Attachment{}, err
	}
	// Without the area path the server asks for the right to edit the project's root area.
	stored, err := t.client.items.CreateAttachment(ctx, wit.CreateAttachmentArgs{
		Project: &t.client.Project, FileName: &name, AreaPath: &thread.Item.AreaPath, UploadStream: bytes.NewReader(data),
	})
	if err != nil {
		return conversation.Attachment{}, t.explain(verb, err)
	}
	return conversation.Attachment{ID: value(stored.Id).String(), Name: name, URL: value(stored.Url)}, nil
}

// Load downloads an attachment by its id, never from an address found on the
// item. A file beyond the size of a proposal comes back cut, and fails its digest.
func (t *ItemThread) Load(ctx context.Context, id string) ([]byte, error) {
	guid, err := uuid.Parse(id)
	if err != nil {
		return nil, fault.New(fault.Lasting, "attachment %q: %w", id, ErrNotFound)
	}
	content, err := t.client.items.GetAttachmentContent(ctx, wit.GetAttachmentContentArgs{Project: &t.client.Project, Id: &guid})
	if err != nil {
		return nil, t.explain("download an attachment of", err)
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, proposal.MaxBytes+1))
}
