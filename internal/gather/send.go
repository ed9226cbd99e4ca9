package gather

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
)

// Sender is the click.Publisher of a node in a region.
type Sender struct {
	Line *backbone.Line
	// Public gets each batch too.
	Public click.Publisher
	// Shared is nil for DuckDB.
	Shared Shared
	Log    *slog.Logger

	warning rarely.Gate
}

func (s *Sender) PublishClicks(ctx context.Context, b *click.Batch) (err error) {
	if err := s.Public.PublishClicks(ctx, b); err != nil {
		return err
	}
	var warehouse string
	if s.Shared != nil {
		if warehouse, err = s.Shared.Identity(ctx); err != nil {
			return fmt.Errorf("tell other regions which warehouse has these clicks: %w", err)
		}
	}
	return s.send(ctx, b, warehouse)
}

// send halves a batch until NATS takes it.
func (s *Sender) send(ctx context.Context, b *click.Batch, warehouse string) error {
	body, err := encode(b, warehouse)
	if err == nil {
		err = s.Line.Publish(ctx, topic, body)
	}
	if !errors.Is(err, backbone.ErrTooLarge) {
		return err
	}
	if len(b.Rows) == 1 {
		if s.warning.Open(time.Now(), time.Minute) {
			s.Log.Error("a click is larger than NATS allows, so no other region gets it; allow messages of 16 KiB")
		}
		return nil
	}
	half, first, second := len(b.Rows)/2, *b, *b
	first.Rows, first.To = b.Rows[:half], b.Rows[half].Offset
	second.Rows, second.From, second.Earlier = b.Rows[half:], first.To, b.Earlier+uint64(half)
	if err := s.send(ctx, &first, warehouse); err != nil {
		return err
	}
	return s.send(ctx, &second, warehouse)
}

// MakeStream lets other regions tell a region without clicks from one that they cannot reach.
func (s *Sender) MakeStream(ctx context.Context) {
	for again := true; again; {
		again = s.send(ctx, &click.Batch{}, "") != nil && pause.For(ctx, retryEvery)
	}
}
