package exchange

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

// pageWithin bounds a call whose answer is a page of records.
const pageWithin = 20 * time.Second

// Method is a call between regions. Its name and its JSON never change, since regions are upgraded one at a time.
type Method[Request, Answer any] struct {
	Name string
	// Within bounds the wait for an answer.
	Within time.Duration
	// ForAll lets a region call that is not known to be active.
	ForAll bool
}

type request[T any] struct {
	From  region.ID `json:"from"`
	Token string    `json:"token"`
	Body  T         `json:"body"`
}

type answer[T any] struct {
	Refusal *fault.Error `json:"refusal,omitzero"`
	Body    T            `json:"body"`
}

// Serve has this node answer the method.
func (m *Method[Request, Answer]) Serve(e *Exchange, serve func(ctx context.Context, from region.ID, r Request) (Answer, error)) {
	e.Line.Serve(m.Name, answering(e, func(ctx context.Context, r *request[Request]) (Answer, error) {
		if !m.ForAll {
			if err := e.admit(ctx, r.From, r.Token); err != nil {
				return *new(Answer), err
			}
		}
		return serve(ctx, r.From, r.Body)
	}))
}

func (e *Exchange) admit(ctx context.Context, from region.ID, token string) error {
	roster, err := e.Store.Roster(ctx)
	if member, found := roster.Find(from); err == nil && (!found || member.Token != token || !member.RetiredAt.IsZero()) {
		return fault.Outage("region_unknown", fmt.Sprintf("region %d does not know region %d, or knows it as retired", e.here, from), nil)
	}
	return err
}

func answering[Request, Answer any](e *Exchange, serve func(context.Context, *Request) (Answer, error)) func(context.Context, []byte) []byte {
	return func(ctx context.Context, body []byte) []byte {
		var r Request
		var a answer[Answer]
		err := json.Unmarshal(body, &r)
		if err == nil {
			a.Body, err = serve(ctx, &r)
		}
		if err == nil {
			if body, err = json.Marshal(&a); err == nil {
				return body
			}
		}
		if fault.Is(err, fault.Internal) && ctx.Err() == nil {
			e.log.Error("cannot answer another region's call", "error", err)
		}
		body, _ = json.Marshal(answer[struct{}]{Refusal: fault.From(err)}) // A refusal's texts are Jaunt's own.
		return body
	}
}

// Call returns the other region's refusal as it is, and a failure to reach it as an outage.
func (m *Method[Request, Answer]) Call(ctx context.Context, e *Exchange, to region.ID, r Request) (a Answer, err error) {
	body, err := json.Marshal(&request[Request]{From: e.here, Token: e.token, Body: r})
	if err != nil {
		return a, err
	}
	ctx, cancel := context.WithTimeout(ctx, m.Within)
	defer cancel()
	if body, err = e.Line.Call(ctx, to, m.Name, body); err != nil {
		return a, fault.Outage("region_unreachable", fmt.Sprintf("region %d does not answer", to), err)
	}
	return readAnswer[Answer](body)
}

func readAnswer[T any](body []byte) (T, error) {
	var refused struct {
		Refusal *fault.Error `json:"refusal"`
	}
	var a answer[T]
	err := json.Unmarshal(body, &refused)
	if err == nil && refused.Refusal != nil {
		return a.Body, refused.Refusal
	}
	if err == nil {
		err = json.Unmarshal(body, &a)
	}
	return a.Body, err
}
