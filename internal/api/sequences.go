package api

import (
	"net/http"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/sequence"
)

type NewSequence struct {
	Name  string          `json:"name" doc:"Up to 100 ASCII letters, digits, -, _, . and :."`
	Start nullable[int64] `json:"start,omitzero" doc:"The first ID. By default, 1."`
	Step  nullable[int64] `json:"step,omitzero" doc:"How many IDs a node leases at a time, not the increment. By default, 1,000."`
}

type Sequence struct {
	Name      string    `json:"name"`
	Start     int64     `json:"start"`
	Step      int64     `json:"step"`
	LeasedTo  int64     `json:"leased_to" doc:"No ID from this one on has been handed out."`
	CreatedAt time.Time `json:"created_at"`
}

func sequenceOf(s *sequence.Sequence) Sequence {
	return Sequence{Name: s.Name, Start: s.Start, Step: s.Step, LeasedTo: s.Next, CreatedAt: s.CreatedAt}
}

type IDs struct {
	IDs []int64 `json:"ids" nullable:"false" doc:"In rising order, and nearly consecutive."`
}

type SequenceAddress struct {
	Name string `path:"name" example:"orders" doc:"The sequence."`
}

type nextQuery struct {
	SequenceAddress
	Count int `query:"count" default:"1" doc:"How many IDs, up to 100,000."`
}

func (a *API) routeSequences() {
	const tag = "Sequences"
	routeBody(a, operation{
		route: "POST /sequences", id: "createSequence", tag: tag, summary: "Make a sequence", status: http.StatusCreated,
		description: "A sequence cannot be changed or deleted, so that no ID repeats.",
		example:     `{"name": "orders", "start": 1000}`,
	}, func(c *call, _ *none, body *NewSequence) (Sequence, error) {
		created, err := a.Sequences.Create(c, c.caller, sequence.Draft{Name: body.Name, Start: body.Start.orAbsent(), Step: body.Step.orAbsent()})
		return sequenceOf(&created), err
	})
	route(a, operation{
		route: "POST /sequences/{name}/next", id: "nextIDs", tag: tag, summary: "Take IDs",
		description: "IDs come from memory. An Idempotency-Key makes the call wait for a write to disk.",
	}, func(c *call, q *nextQuery) (IDs, error) {
		ids, err := a.Sequences.Next(c, c.caller, q.Name, q.Count)
		return IDs{ids}, err
	})
	route(a, operation{route: "GET /sequences", id: "listSequences", tag: tag, summary: "List sequences"},
		func(c *call, q *Paging) (Page[Sequence], error) {
			found, err := a.Sequences.List(c, c.caller, q.request())
			return pageOf(found, sequenceOf), err
		})
	route(a, operation{route: "GET /sequences/{name}", id: "getSequence", tag: tag, summary: "Read a sequence"},
		func(c *call, at *SequenceAddress) (Sequence, error) {
			found, err := a.Sequences.Get(c, c.caller, at.Name)
			return sequenceOf(&found), err
		})
}

// Leaf answers with one bare ID, as Meituan's Leaf does. Its pattern names the sequence as {name}.
func (a *API) Leaf(w http.ResponseWriter, r *http.Request) {
	w.Header()["Cache-Control"] = noStore
	ids, err := a.leafID(w, r)
	if err != nil {
		a.Refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write(strconv.AppendInt(nil, ids[0], 10)) // It fails only when the client is gone.
}

func (a *API) leafID(w http.ResponseWriter, r *http.Request) ([]int64, error) {
	e, name := entry{caller: a.Sequences.Anyone()}, r.PathValue("name")
	if e.caller.Scope.Sequences.Cover(name) {
		e.rate, e.refusal = a.Door.Pace(a.Trust.AddressOf(r), e.caller)
	} else {
		e = a.enter(r.Context(), a.Trust.AddressOf(r), Proof{Authorization: r.Header.Get("Authorization")}, false)
	}
	if e.announce(w); e.refusal != nil {
		return nil, e.refusal
	}
	return a.Sequences.Next(r.Context(), e.caller, name, 1)
}
