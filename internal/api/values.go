package api

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/page"
)

// nullable is an input that may be absent, null or a value.
type nullable[T any] struct {
	given, null bool
	value       T
}

func (n *nullable[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	n.given, n.null = true, d.PeekKind() == 'n'
	return json.UnmarshalDecode(d, &n.value)
}

func (nullable[T]) Schema(registry huma.Registry) *huma.Schema {
	schema := *schemaOf[T](registry)
	if schema.Ref != "" {
		return maybe[T]{}.Schema(registry)
	}
	schema.Nullable = true
	return &schema
}

// orZero takes null for the zero value.
func (n nullable[T]) orZero() optional.Value[T] {
	return optional.Value[T]{Given: n.given, Value: n.value}
}

// orAbsent takes null for absence.
func (n nullable[T]) orAbsent() optional.Value[T] {
	return optional.Value[T]{Given: n.given && !n.null, Value: n.value}
}

// bounded is a list that stops being read at the limit of a bulk request.
type bounded[T any] []T

func (b *bounded[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '[' {
		return json.UnmarshalDecode(d, (*[]T)(b))
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	name := d.StackPointer().LastToken()
	for *b = []T{}; d.PeekKind() != ']'; {
		*b = append(*b, *new(T))
		if err := page.CheckBulk(name, len(*b)); err != nil {
			return err
		}
		// A null would pass for the ID 0.
		if _, numbers := any(b).(*bounded[int64]); numbers && d.PeekKind() == 'n' {
			return fault.Field(name, fmt.Sprintf("%s.%d must be a whole number", name, len(*b)-1))
		}
		if err := json.UnmarshalDecode(d, &(*b)[len(*b)-1]); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

func (bounded[T]) Schema(registry huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: schemaOf[T](registry), MaxItems: new(page.MaxItems)}
}

// item is a part of a bulk request whose mistakes are its own.
type item[T any] struct {
	value T
	err   error
}

func (i *item[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	raw, err := d.ReadValue()
	if err == nil {
		i.err = decode(raw, &i.value)
	}
	return err
}

func (item[T]) Schema(registry huma.Registry) *huma.Schema { return schemaOf[T](registry) }

// spaceInput is a space's ID or its handle.
type spaceInput access.SpaceRef

func (s *spaceInput) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	token, err := d.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() == '"':
		*s = spaceInput(spaceRef(token.String()))
	case token.Kind() == '0' && spaceRef(token.String()).ID > 0:
		s.ID = spaceRef(token.String()).ID
	default:
		return fault.Field("space", "space must be a space's ID or its handle")
	}
	return nil
}

func (spaceInput) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeInteger}, {Type: huma.TypeString}}}
}

// spaceRef reads digits as an ID, and anything else as a handle, with or without its @.
func spaceRef(written string) access.SpaceRef {
	if id, err := strconv.ParseUint(written, 10, 63); err == nil && id > 0 {
		return access.SpaceRef{ID: int64(id)}
	}
	if written == "@" {
		return access.SpaceRef{Handle: written}
	}
	return access.SpaceRef{Handle: strings.TrimPrefix(written, "@")}
}

// Paging holds the parameters of every list. Huma reads only exported embedded types.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100" doc:"The most items on a page."`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

func (p Paging) request() page.Request { return page.Request{Limit: p.Limit, Cursor: p.Cursor} }

type Page[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

func pageOf[From, To any](found page.Of[From], convert func(*From) To) (p Page[To]) {
	p.Items = each(found.Items, convert)
	if found.Next != "" {
		p.NextCursor = &found.Next
	}
	return p
}

func each[From, To any](items []From, convert func(*From) To) []To {
	converted := make([]To, len(items))
	for i := range items {
		converted[i] = convert(&items[i])
	}
	return converted
}

// maybe is an item of an answer that is null where there is none.
type maybe[T any] struct{ value *T }

func (m maybe[T]) MarshalJSONTo(e *jsontext.Encoder) error { return json.MarshalEncode(e, m.value) }

func (maybe[T]) Schema(registry huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{schemaOf[T](registry), {Type: "null"}}}
}

func eachOrNull[From, To any](items []*From, convert func(*From) To) []maybe[To] {
	return each(items, func(item **From) (m maybe[To]) {
		if *item != nil {
			m.value = new(convert(*item))
		}
		return m
	})
}

// expiry keeps the year 1 from passing for null, which services know as the zero time.
func expiry(n nullable[time.Time]) optional.Value[time.Time] {
	if n.given && !n.null && n.value.IsZero() {
		n.value = time.Unix(0, 0)
	}
	return n.orZero()
}

// orNull returns nil for the zero value.
func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return new(value)
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func required(field string) error { return fault.Field(field, fmt.Sprintf("%s is required", field)) }
