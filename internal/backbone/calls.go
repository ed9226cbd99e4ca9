package backbone

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/internal/region"
)

const (
	// moreHeader marks each part of an answer but the last.
	moreHeader = "Jaunt-More"
	// headBytes is set aside for what NATS counts beside a message's body.
	headBytes = 256
	// A node answers so many calls of one method at once. Further ones wait in the client, which drops what is too much.
	maxAnswering = 256
	answerWithin = time.Minute
)

// ErrAbsent says that no node of the region got a call, so that it certainly had no effect.
var ErrAbsent = errors.New("no node of that region is connected to a NATS server that this one reaches")

// Serve has one of the region's nodes answer each call of a method, on whichever server it comes.
func (l *Line) Serve(method string, answer func(ctx context.Context, request []byte) []byte) {
	subject, room := l.subject(l.region, "calls."+method), make(chan struct{}, maxAnswering)
	l.subscribe(func(conn *nats.Conn) error {
		_, err := conn.QueueSubscribe(subject, "jaunt", func(call *nats.Msg) {
			request, err := l.unpack(subject, call.Data)
			if err != nil || call.Reply == "" {
				return
			}
			select {
			case room <- struct{}{}:
			case <-l.running.Done():
				return
			}
			l.spawn(func() {
				defer func() { <-room }()
				ctx, cancel := context.WithTimeout(l.running, answerWithin)
				defer cancel()
				reply(conn, call.Reply, l.pack(call.Reply, answer(ctx, request)))
			})
		})
		return err
	})
}

// reply leaves a failure to the caller's timeout.
func reply(conn *nats.Conn, inbox string, packed []byte) {
	parts := slices.Collect(slices.Chunk(packed, max(headBytes, int(conn.MaxPayload())-headBytes)))
	for i, part := range parts {
		message := &nats.Msg{Subject: inbox, Data: part}
		if i < len(parts)-1 {
			message.Header = nats.Header{moreHeader: {"1"}}
		}
		if conn.PublishMsg(message) != nil {
			return
		}
	}
}

// Call is sent to one node, once. ctx must have a deadline, since an answer may never come.
func (l *Line) Call(ctx context.Context, to region.ID, method string, request []byte) (answer []byte, err error) {
	if to < region.First || to > region.Last {
		return nil, ErrAbsent
	}
	subject := l.subject(to, "calls."+method)
	packed := l.pack(subject, request)
	err = l.eachRoute(to, func(s *session) (bool, error) {
		answer, err = within(ctx, func() ([]byte, error) { return l.ask(ctx, s.conn, subject, packed) })
		return !errors.Is(err, nats.ErrNoResponders) && !errors.Is(err, nats.ErrReconnectBufExceeded), err
	})
	switch {
	case errors.Is(err, errOffline), errors.Is(err, nats.ErrNoResponders), errors.Is(err, nats.ErrReconnectBufExceeded):
		return nil, ErrAbsent
	case errors.Is(err, context.DeadlineExceeded):
		l.reroute(to)
		return nil, fmt.Errorf("no answer came in time: %w", err)
	}
	return answer, err
}

func (l *Line) ask(ctx context.Context, conn *nats.Conn, subject string, packed []byte) ([]byte, error) {
	inbox := conn.NewInbox()
	parts, err := conn.SubscribeSync(inbox)
	if err != nil {
		return nil, err
	}
	defer func() { _ = parts.Unsubscribe() }() // It fails only in a session that has ended.
	if err := conn.PublishRequest(subject, inbox, packed); err != nil {
		return nil, err
	}
	var whole []byte
	for more := true; more; {
		part, err := parts.NextMsgWithContext(ctx)
		if err != nil {
			return nil, err
		}
		whole, more = append(whole, part.Data...), part.Header.Get(moreHeader) != ""
	}
	return l.unpack(inbox, whole)
}

// within keeps to a context, although the client's calls can wait for a dial or a full socket.
func within[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := call()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
