package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	duplicateWindow = 2 * time.Minute
	// The longest click fits into minMessageBytes with room to spare.
	minMessageBytes, maxMessageBytes = 16 << 10, 256 << 10
	// headBytes is set aside for what NATS counts beside a message's body.
	headBytes = 256
	// So many messages are sent before their acknowledgements are awaited.
	window = 256
)

// stream publishes to one JetStream stream. It is also a circuit breaker: after a failure it refuses at once, until
// mend has found the stream again.
type stream struct {
	bus    *Bus
	topic  string
	config jetstream.StreamConfig

	broken    trouble
	bodyBytes atomic.Int64
}

func newStream(b *Bus, topic string, maxAge time.Duration, maxBytes int64) *stream {
	s := &stream{bus: b, topic: topic}
	s.config = jetstream.StreamConfig{
		Name: "JAUNT_" + b.installation + "_" + strings.ToUpper(topic), Subjects: []string{s.subject(">")},
		Storage: jetstream.FileStorage, Discard: jetstream.DiscardOld, MaxAge: maxAge, MaxBytes: maxBytes, Duplicates: duplicateWindow,
	}
	s.broken.set(errConnecting)
	return s
}

func (b *Bus) subjectRoot() string { return "jaunt." + b.installation + ".v1" }

func (s *stream) subject(rest string) string { return s.bus.subjectRoot() + "." + s.topic + "." + rest }

func (s *stream) message(rest, id string, body []byte) *nats.Msg {
	return &nats.Msg{Subject: s.subject(rest), Header: nats.Header{jetstream.MsgIDHeader: {id}}, Data: body}
}

func (s *stream) mend(ctx context.Context, session *session) {
	if s.broken.get() == nil {
		return
	}
	err := s.findOrCreate(ctx, session)
	if errors.Is(err, nats.ErrNoResponders) {
		err = fmt.Errorf("%w; is JetStream turned on?", err)
	}
	if err != nil {
		err = fmt.Errorf("set up the stream %s: %w", s.config.Name, err)
		s.bus.warn(s.topic+" wait to be published", err)
	}
	s.broken.set(err)
}

// findOrCreate leaves a stream that exists as it is, since its operator may have changed it.
func (s *stream) findOrCreate(ctx context.Context, session *session) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := session.js.Stream(ctx, s.config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		found, err = session.js.CreateStream(ctx, s.config)
	}
	if err != nil {
		return err
	}
	limit := min(session.conn.MaxPayload(), maxMessageBytes)
	if own := found.CachedInfo().Config.MaxMsgSize; own > 0 {
		limit = min(limit, int64(own))
	}
	if limit < minMessageBytes {
		return fmt.Errorf("messages are limited to %d bytes; raise max_payload and the stream's max_msg_size to %d or more", limit, minMessageBytes)
	}
	s.bodyBytes.Store(limit - headBytes)
	return nil
}

// ready returns the most that a message's body may hold, or why nothing can be published.
func (s *stream) ready(ctx context.Context) (bodyBytes int, err error) {
	select {
	case <-s.bus.tried:
	case <-ctx.Done():
		return 0, errConnecting
	}
	if err := s.broken.get(); err != nil {
		return 0, err
	}
	return int(s.bodyBytes.Load()), nil
}

// publish returns once the stream has every message. After an error it may have any of them.
func (s *stream) publish(ctx context.Context, messages []*nats.Msg) error {
	// The client's calls heed no context, and can wait for a dial or a full socket.
	outcome := make(chan error, 1)
	go func() { outcome <- sendAll(ctx, s.bus.session.Load().js, messages) }()
	var err error
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the stream %s: %w", s.config.Name, err)
	if ctx.Err() == nil {
		s.broken.set(err)
	}
	return err
}

func sendAll(ctx context.Context, js jetstream.JetStream, messages []*nats.Msg) (err error) {
	for part := range slices.Chunk(messages, window) {
		acks := make([]jetstream.PubAckFuture, len(part))
		for i, message := range part {
			if acks[i], err = js.PublishMsgAsync(message); err != nil {
				return err
			}
		}
		for _, ack := range acks {
			select {
			case <-ack.Ok():
			case err := <-ack.Err():
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}
