package stats

import "context"

// InTurn runs work while no clicks are being erased, archived or imported, here or on a node that shares the warehouse.
func (s *Service) InTurn(ctx context.Context, work func(context.Context) error) error {
	return s.inTurn(ctx, work)
}
