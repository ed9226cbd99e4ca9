package backbone

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/internal/region"
)

// So many messages of a stream wait in memory at most.
const prefetched = 32

var (
	// ErrTooLarge says that NATS will never take a message.
	ErrTooLarge = errors.New("the message is larger than NATS allows")
	// ErrQuiet ends the following of a stream that has brought nothing for a while.
	ErrQuiet = errors.New("the stream has gone quiet")
)

// Topic is a stream that each region has, on its own server. Its limits apply only when it is made.
type Topic struct {
	Name     string
	MaxAge   time.Duration
	MaxBytes int64
}

func (l *Line) streamName(of region.ID, t *Topic) string {
	return fmt.Sprintf("JAUNT_%s_R%d_%s", l.installation, of, strings.ToUpper(t.Name))
}

// Publish returns once this region's stream has the message.
func (l *Line) Publish(ctx context.Context, t *Topic, body []byte) error {
	s := l.servers[0].online()
	if s == nil {
		return errOffline
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	subject := l.subject(l.region, t.Name)
	_, err := within(ctx, func() (*jetstream.PubAck, error) {
		if _, known := l.streams.Load(t.Name); !known {
			if err := l.makeStream(ctx, s, t); err != nil {
				return nil, err
			}
		}
		return s.js.Publish(ctx, subject, l.pack(subject, body))
	})
	const exceedsStreamLimit = 10054
	if refusal, is := errors.AsType[*jetstream.APIError](err); errors.Is(err, nats.ErrMaxPayload) || is && refusal.ErrorCode == exceedsStreamLimit {
		return ErrTooLarge
	} else if err != nil {
		l.streams.Delete(t.Name)
		return fmt.Errorf("the stream %s: %w", l.streamName(l.region, t), err)
	}
	return nil
}

// makeStream leaves one that exists as it is, since its operator may have changed it.
func (l *Line) makeStream(ctx context.Context, s *session, t *Topic) error {
	name := l.streamName(l.region, t)
	_, err := s.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: name, Subjects: []string{l.subject(l.region, t.Name)},
			Storage: jetstream.FileStorage, Discard: jetstream.DiscardOld, MaxAge: t.MaxAge, MaxBytes: t.MaxBytes,
		})
	}
	if errors.Is(err, nats.ErrNoResponders) {
		return fmt.Errorf("%w; is JetStream turned on?", err)
	} else if err == nil {
		l.streams.Store(t.Name, true)
	}
	return err
}

// Delivery is a message of a stream.
type Delivery struct {
	Body []byte
	// Number is its place in the stream, and Behind how many more were waiting when it was sent.
	Number, Behind int64
}

// Follow passes on a region's messages after a number, until ctx ends, take fails, or none has come for as long as quiet.
// Messages may be missing or repeated. A stream that has not reached the number was made anew, and is read from its start.
func (l *Line) Follow(ctx context.Context, of region.ID, t *Topic, after int64, quiet time.Duration, take func(Delivery) error) error {
	var stream jetstream.Stream
	err := l.eachRoute(of, func(s *session) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		found, err := within(ctx, func() (jetstream.Stream, error) { return s.js.Stream(ctx, l.streamName(of, t)) })
		// A region that has moved to another server has left a stream behind.
		if err == nil && (stream == nil || found.CachedInfo().State.LastTime.After(stream.CachedInfo().State.LastTime)) {
			stream = found
		}
		return false, err
	})
	if stream == nil && errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("no NATS server that is reached has the stream %s", l.streamName(of, t))
	} else if stream == nil {
		return fmt.Errorf("find the stream %s: %w", l.streamName(of, t), err)
	}
	if uint64(after) > stream.CachedInfo().State.LastSeq {
		after = 0
	}
	messages, err := consume(ctx, stream, after)
	if err != nil {
		return fmt.Errorf("read the stream %s: %w", l.streamName(of, t), err)
	}
	defer func() { go messages.Stop() }()
	for {
		waiting, cancel := context.WithTimeout(ctx, quiet)
		message, err := messages.Next(jetstream.NextContext(waiting))
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return ErrQuiet
		} else if err != nil {
			return err
		}
		place, err := message.Metadata()
		if err != nil {
			return err
		}
		body, err := l.unpack(message.Subject(), message.Data())
		if err != nil {
			continue // No region wrote it.
		}
		if err := take(Delivery{Body: body, Number: int64(place.Sequence.Stream), Behind: int64(place.NumPending)}); err != nil {
			return err
		}
	}
}

// consume keeps no position on the server, since only the reader's database knows what it has applied.
func consume(ctx context.Context, stream jetstream.Stream, after int64) (jetstream.MessagesContext, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	consumer, err := within(ctx, func() (jetstream.Consumer, error) {
		return stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
			DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: uint64(after) + 1, AckPolicy: jetstream.AckNonePolicy,
			InactiveThreshold: 10 * time.Second, MemoryStorage: true, Replicas: 1,
		})
	})
	if err != nil {
		return nil, err
	}
	return consumer.Messages(jetstream.PullMaxMessages(prefetched))
}
