package stats

import (
	"context"
	"iter"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/page"
)

const numberedBatch = 2500

// Numbered is List for callers who page by number and want a total. A zero time leaves that side open, and to is
// exclusive. The clicks in the span come in batches, which stop after an error.
func (s *Service) Numbered(
	ctx context.Context, caller access.Caller, q Selection, from, to time.Time, span page.Span,
) (batches iter.Seq2[[]click.Click, error], total int64, err error) {
	var scan click.Scan
	err = s.bounded(ctx, func(ctx context.Context) (err error) {
		if scan, err = s.scanOf(ctx, caller, &q); err == nil {
			scan.From, scan.To = from, to
			scan.After, total, err = s.Warehouse.Seek(ctx, scan, span.Offset)
		}
		return err
	})
	return func(yield func([]click.Click, error) bool) {
		for left := min(span.Limit, total-span.Offset); left > 0; left -= numberedBatch {
			var clicks []click.Click
			scan.Limit = int(min(left, numberedBatch))
			err := s.bounded(ctx, func(ctx context.Context) (err error) {
				clicks, err = s.namedClicks(ctx, scan)
				return err
			})
			if !yield(clicks, err) || err != nil || len(clicks) < scan.Limit {
				return
			}
			scan.After = &clicks[len(clicks)-1].Position
		}
	}, total, err
}
