package sim

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const (
	maxAttachmentSize           = 60 << 20
	maxAttachmentSizeOnPremises = 4 << 20
)

// attachment is an upload. It never changes, and belongs to no item until one links to it.
type attachment struct {
	id, name string
	content  []byte
}

func (s *Server) uploadAttachment(c *call) (any, error) {
	limit := either(s.switches.OnPremises, maxAttachmentSizeOnPremises, maxAttachmentSize)
	name := c.text("fileName")
	switch {
	case c.text("uploadType") != "" && !strings.EqualFold(c.text("uploadType"), "simple"):
		return nil, unsupported("chunked uploads")
	case !c.who.may(EditWorkItems):
		return nil, cannotSave()
	case strings.ContainsAny(name, `/\:*?"<>|`) || length(name) > maxLineLength:
		return nil, invalid("The file name '%s' is not valid.", name)
	case len(c.body) > limit:
		return nil, failf(http.StatusBadRequest, "AttachmentSizeExceededException",
			"TF237082: The file you are trying to upload is bigger than the supported file upload size (%d bytes).", limit)
	}
	file := &attachment{id: guid("attachment", strconv.Itoa(len(s.attachments))), name: name, content: c.body}
	s.attachments[file.id] = file
	address := s.apiURL(c, "wit", "attachments", file.id) + "?" + url.Values{"fileName": {name}}.Encode()
	return reply{status: http.StatusCreated, value: object{"id": file.id, "url": address}}, nil
}

func (s *Server) downloadAttachment(c *call) (any, error) {
	file := s.attachments[strings.ToLower(c.route["id"])]
	if file == nil || !c.who.may(ReadWorkItems) {
		return nil, failf(http.StatusNotFound, "WorkItemAttachmentNotFoundException",
			"The attachment %s does not exist, or you do not have permissions to read it.", c.route["id"])
	}
	return reply{contentType: "application/octet-stream", content: file.content}, nil
}
