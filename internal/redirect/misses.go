package redirect

import (
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/miss"
)

type missLog struct{ Misses *miss.Tally }

// noteMiss takes the path as it was sent, without its first slash, or nil for the domain's root.
func (h *Handler) noteMiss(req *listener.Request, home *domain.Domain, rawPath []byte) {
	if req.Head || req.Prefetch {
		return
	}
	var space [scratchBytes]byte
	path, valid := code.AppendDecoded(space[:0], rawPath)
	if !valid {
		// Escapes say more than the replacement characters that they would become.
		path = rawPath
	}
	h.Misses.Note(home.ID, withoutPrefix(path, home), req.Referer, req.Now)
}
