package stats

import "context"

// Still runs prepare while this node imports, erases and archives no clicks, and then work while the warehouse and the
// stored counts also hold the very same ones. It waits for an import, whose counts come last.
func (s *Service) Still(ctx context.Context, prepare, work func() error) error {
	for _, turn := range []chan struct{}{s.importing, s.keeping} {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := prepare(); err != nil {
		return err
	}
	// An outage of a warehouse that is not copied must not stop the backups of the records.
	if s.Shared != nil {
		_ = s.Pipeline.Flush(ctx)
		return work()
	}
	return s.Pipeline.Level(ctx, work)
}
