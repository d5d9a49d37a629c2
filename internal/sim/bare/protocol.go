package bare

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// The two services of git's smart protocol, of which only version 0 is spoken.
const (
	UploadPack  = "git-upload-pack"
	ReceivePack = "git-receive-pack"
)

const (
	// fetchCapabilities is what Azure Repos advertises.
	fetchCapabilities = "multi_ack thin-pack side-band side-band-64k no-progress multi_ack_detailed no-done shallow allow-tip-sha1-in-want filter"
	// pushCapabilities is the least that serves; the service's own list is not on record.
	pushCapabilities = "report-status delete-refs side-band-64k"

	flush          = "0000"
	lengthSize     = 4
	maxOpeningSize = 16 << 20
)

// Advertise lists the refs for a service, with the capabilities of Azure
// Repos in place of git's own.
func (r *Repo) Advertise(ctx context.Context, service string) ([]byte, error) {
	var out bytes.Buffer
	args := []string{strings.TrimPrefix(service, "git-"), "--stateless-rpc", "--advertise-refs", "."}
	if err := r.store.run(ctx, r.Dir, invocation{args: args, stdout: &out}); err != nil {
		return nil, err
	}
	first, err := readPacket(&out)
	if err != nil {
		return nil, err
	}
	opening := packet("# service="+service+"\n") + flush
	if first == "" {
		return []byte(opening + flush), nil
	}
	ref, _, _ := strings.Cut(first, "\x00")
	capabilities := pushCapabilities
	if service == UploadPack {
		capabilities = fetchCapabilities
	}
	if strings.HasSuffix(ref, " HEAD") {
		capabilities += " symref=HEAD:" + r.Head
	}
	return append([]byte(opening+packet(ref+"\x00"+capabilities+"\n")), out.Bytes()...), nil
}

// Update is one command of a push.
type Update struct{ Old, New, Ref string }

// Request is a fetch or a push whose opening lines have been read.
type Request struct {
	Wants        int
	Updates      []Update
	capabilities []string
	body         io.Reader // all of it, opening lines included
}

// ReadRequest reads body as far as its first flush packet.
func ReadRequest(body io.Reader) (*Request, error) {
	var seen bytes.Buffer
	opening := io.TeeReader(io.LimitReader(body, maxOpeningSize), &seen)
	request := &Request{body: io.MultiReader(&seen, body)}
	for {
		line, err := readPacket(opening)
		if err != nil || line == "" {
			return request, err
		}
		line, capabilities, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		request.capabilities = append(request.capabilities, strings.Fields(capabilities)...)
		switch words := strings.Split(line, " "); {
		case len(words) >= 2 && words[0] == "want":
			request.Wants++
			request.capabilities = append(request.capabilities, words[2:]...)
		case len(words) == 3 && IsHash(words[0]):
			request.Updates = append(request.Updates, Update{words[0], words[1], words[2]})
		}
	}
}

// Asks reports whether the client asked for a capability.
func (q *Request) Asks(capability string) bool { return slices.Contains(q.capabilities, capability) }

// Serve lets git answer the request.
func (r *Repo) Serve(ctx context.Context, service string, q *Request, reply io.Writer) error {
	args := []string{strings.TrimPrefix(service, "git-"), "--stateless-rpc", "."}
	return r.store.run(ctx, r.Dir, invocation{args: args, stdin: q.body, stdout: reply})
}

// Reject discards a push and reports each of its updates as refused.
func (q *Request) Reject(reason string, reply io.Writer) error {
	if _, err := io.Copy(io.Discard, q.body); err != nil {
		return err
	}
	report := []string{packet("unpack ok\n")}
	for _, update := range q.Updates {
		report = append(report, packet("ng "+update.Ref+" "+reason+"\n"))
	}
	report = append(report, flush)
	if q.Asks("side-band-64k") {
		for i, line := range report {
			report[i] = packet("\x01" + line)
		}
		report = append(report, flush)
	}
	_, err := io.WriteString(reply, strings.Join(report, ""))
	return err
}

func packet(text string) string { return fmt.Sprintf("%04x%s", len(text)+lengthSize, text) }

// readPacket returns "" for a flush packet.
func readPacket(r io.Reader) (string, error) {
	var header [lengthSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return "", err
	}
	length, err := strconv.ParseUint(string(header[:]), 16, 16)
	if err != nil || length > 0 && length <= lengthSize {
		return "", errors.New("bad packet length")
	}
	if length == 0 {
		return "", nil
	}
	text := make([]byte, length-lengthSize)
	_, err = io.ReadFull(r, text)
	return string(text), err
}
