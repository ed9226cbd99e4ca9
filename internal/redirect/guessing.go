package redirect

import "github.com/jaunt/jaunt/internal/listener"

type guessing struct{}

// turnAway answers an address that has asked for too many unknown codes.
func (h *Handler) turnAway(*listener.Request, *listener.Response) bool { return false }

func (h *Handler) noteGuess(*listener.Request) {}
