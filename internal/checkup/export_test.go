package checkup

import (
	"context"
	"time"
)

func (h *Health) CheckIfDue(ctx context.Context) (wait time.Duration, err error) {
	return h.checkIfDue(ctx)
}
