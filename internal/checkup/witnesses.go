package checkup

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/jaunt/jaunt/internal/outbound"
)

const maxWitnesses = 3

// witnesses are the sites that answered last. If one still does, a silent destination is not our network's fault.
// Jaunt calls no host of its own choosing for that.
type witnesses struct {
	mu sync.Mutex
	// A host inside the operator's network says nothing of the way out of it.
	inside, outside []target
}

func (w *witnesses) of(inside bool) *[]target {
	if inside {
		return &w.inside
	}
	return &w.outside
}

func (w *witnesses) add(answer *outbound.Response) {
	site := target{url: answer.URL.Scheme + "://" + answer.URL.Host + "/", host: answer.URL.Hostname()}
	w.mu.Lock()
	defer w.mu.Unlock()
	known := w.of(answer.Inside)
	others := slices.DeleteFunc(slices.Clone(*known), func(other target) bool { return other == site })
	*known = append([]target{site}, others[:min(len(others), maxWitnesses-1)]...)
}

// online asks for a witness's root, which spends nothing that a link's own URL might.
func (h *Health) online(ctx context.Context, inside bool) (answered bool) {
	h.witnesses.mu.Lock()
	sites := *h.witnesses.of(inside)
	h.witnesses.mu.Unlock()
	for i := 0; i < len(sites) && !answered; i++ {
		h.Pacer.do(ctx, sites[i].host, false, func() bool {
			_, err := h.Client.Do(ctx, outbound.Request{Method: http.MethodHead, URL: sites[i].url})
			answered = err == nil
			return true
		})
	}
	return answered
}
