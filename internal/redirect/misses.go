package redirect

import (
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/listener"
)

type missLog struct{}

func (h *Handler) noteMiss(*listener.Request, *domain.Domain, []byte) {}
