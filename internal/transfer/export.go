package transfer

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/source/jsonl"
)

// Export is a selection of links, of which the first page has been read.
type Export struct {
	links  *link.Service
	caller access.Caller
	query  link.Query
	found  page.Of[link.View]
	// owner says that the caller may have the hashes of passwords.
	owner bool
}

func (s *Service) OpenExport(ctx context.Context, caller access.Caller, space access.SpaceRef, filter link.Filter) (*Export, error) {
	if filter.Status == link.Deleted {
		return nil, fault.Field("status", "deleted links are not exported, since an import would bring them back")
	}
	filter.Status = cmp.Or(filter.Status, link.AnyStatus)
	e := &Export{links: s.Links, caller: caller, query: link.Query{
		Space: space, Filter: filter, Sort: string(link.ByCreation), Page: page.Request{Limit: page.MaxItems},
	}}
	_, err := s.Links.Guard.Enter(ctx, caller, space, access.Owner)
	if e.owner = err == nil; !fault.Settled(err) {
		return nil, err
	}
	e.found, err = s.Links.List(ctx, caller, e.query)
	return e, err
}

func (e *Export) each(ctx context.Context, write func(*link.View) error) (err error) {
	for err == nil {
		for i := range e.found.Items {
			if err := write(&e.found.Items[i]); err != nil {
				return err
			}
		}
		if e.query.Page.Cursor = e.found.Next; e.found.Next == "" {
			return nil
		}
		e.found, err = e.links.List(ctx, e.caller, e.query)
	}
	return err
}

func (e *Export) WriteLines(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	lines := jsontext.NewEncoder(out, json.Deterministic(true))
	if err := e.each(ctx, func(v *link.View) error { return json.MarshalEncode(lines, new(jsonl.LineOf(v, e.owner))) }); err != nil {
		return err
	}
	return out.Flush()
}
