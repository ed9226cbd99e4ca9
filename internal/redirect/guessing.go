package redirect

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/throttle"
)

var guessingPage = newFixedPage(http.StatusTooManyRequests, locale.Say("Too many unknown links"),
	locale.Say("Your network has asked for many links that do not exist, so it cannot open any for a while. Please try again later."))

type guessing struct {
	// Guesses is nil if misses are not limited.
	Guesses *throttle.Strikes
}

// turnAway answers an address that has asked for too many unknown codes.
func (h *Handler) turnAway(req *listener.Request, resp *listener.Response) bool {
	if !h.Guesses.AnyBlocked(req.Now) {
		return false
	}
	wait := h.Guesses.Blocked(h.addressOf(req), req.Now)
	if wait > 0 {
		guessingPage.answer(req, resp)
		resp.Header = append(slices.Clip(resp.Header), listener.Field{Name: "Retry-After", Value: strconv.FormatInt(throttle.Seconds(wait), 10)})
	}
	return wait > 0
}

func (h *Handler) noteGuess(req *listener.Request) {
	if h.Guesses != nil {
		h.Guesses.Note(h.addressOf(req), req.Now)
	}
}
