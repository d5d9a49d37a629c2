package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// RetryAfter returns the pause that a reply asks for, or zero.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	if pause, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(pause, 0)
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0)
	}
	return 0
}

// Sleep waits for pause, or returns the context's error.
func Sleep(ctx context.Context, pause time.Duration) error {
	if pause <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// errSilent is not tried again, since each attempt would cost the whole wait.
var errSilent = errors.New("silent")

// silenceWatch ends a request whose server stops sending. Unlike a total
// timeout it lets a large fetch take as long as it keeps moving.
type silenceWatch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
}

func watchSilence(parent context.Context, limit time.Duration) *silenceWatch {
	ctx, cancel := context.WithCancelCause(parent)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w for %s", errSilent, limit)) })
	return &silenceWatch{ctx: ctx, cancel: cancel, timer: timer, limit: limit}
}

func (w *silenceWatch) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

type watchedBody struct {
	io.ReadCloser
	watch *silenceWatch
	url   *url.URL
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.watch.timer.Reset(b.watch.limit)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreachable(b.watch.ctx, b.url, err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.watch.stop()
	return b.ReadCloser.Close()
}
