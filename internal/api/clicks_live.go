package api

import (
	"bytes"
	"context"
	"net/http"
	"net/netip"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stats"
)

const (
	maxLiveSeconds = 24 * 60 * 60
	// A reader that takes longer over one delivery is dropped, so that it cannot hold up a stop either.
	deliveryTimeout = 10 * time.Second
)

type liveQuery struct {
	ClickSelection
	Seconds float64 `query:"seconds" example:"1" doc:"End after this long, up to a day. By default, when the caller leaves or the server stops."`
	Proof
}

type missedClicks struct {
	Clicks int64 `json:"clicks"`
}

func (a *API) followClicks(c *call, q *liveQuery) (stream, error) {
	if valid := q.Seconds > 0 && q.Seconds <= maxLiveSeconds; !valid && c.query.Has("seconds") {
		return nil, fault.Field("seconds", "seconds must be above 0, and at most 86400")
	}
	selection, err := q.selection(ClickRange{})
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter) error {
		live, err := a.Stats.Watch(c, c.caller, selection)
		if err != nil {
			return err
		}
		defer live.Close()
		var lasting context.Context = c
		if q.Seconds > 0 {
			var cancel context.CancelFunc
			lasting, cancel = context.WithTimeout(c, time.Duration(q.Seconds*float64(time.Second)))
			defer cancel()
		}
		w.Header().Set("Content-Type", eventType)
		// Without this, nginx would gather the events.
		w.Header().Set("X-Accel-Buffering", "no")
		var events bytes.Buffer
		for err = deliver(w, &events); err == nil && live.Wait(lasting); err = deliver(w, &events) {
			if refusal := a.gather(c, q.Proof, live, &events); refusal != nil && c.Err() == nil {
				addEvent(&events, "error", a.problem(c, refusal))
				return deliver(w, &events)
			}
		}
		return err
	}, nil
}

// gather checks the caller afresh, since the key may have been revoked while the stream ran. That is no guess, so it
// counts against no address.
func (a *API) gather(ctx context.Context, proof Proof, live *stats.Live, events *bytes.Buffer) error {
	caller, _, err := a.identify(ctx, netip.IPv6Loopback(), proof)
	if err != nil {
		return err
	}
	clicks, missed, err := live.Take(ctx, caller)
	if err != nil {
		return err
	}
	for i := range clicks {
		addEvent(events, "click", clickOf(&clicks[i]))
	}
	if missed > 0 {
		addEvent(events, "missed", missedClicks{missed})
	}
	return nil
}

func addEvent[T Click | missedClicks | *Problem](events *bytes.Buffer, name string, data T) {
	events.WriteString("event: " + name + "\ndata: ")
	_ = json.MarshalWrite(events, data, jsontext.AllowInvalidUTF8(true)) // These types always have an encoding, on one line.
	events.WriteString("\n\n")
}

// deliver empties the buffer. With no event it sends a comment, which keeps proxies from closing the connection.
func deliver(w http.ResponseWriter, events *bytes.Buffer) error {
	if events.Len() == 0 {
		events.WriteString(":\n\n")
	}
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Now().Add(deliveryTimeout)); err != nil {
		return err
	}
	if _, err := events.WriteTo(w); err != nil {
		return err
	}
	return control.Flush()
}
