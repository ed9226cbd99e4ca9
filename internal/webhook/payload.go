package webhook

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/review"
)

type payload[Data changeData | clickData] struct {
	Type      change.Kind `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      Data        `json:"data"`
}

type changeData struct {
	ID       int64         `json:"id,omitzero"`
	Space    int64         `json:"space,omitzero"`
	Actor    int64         `json:"actor,omitzero"`
	Account  int64         `json:"account,omitzero"`
	Name     string        `json:"name,omitempty"`
	Fields   []string      `json:"fields,omitempty"`
	Link     *linkData     `json:"link,omitzero"`
	Conflict *conflictData `json:"conflict,omitzero"`
}

// linkData names each field that may leave, so that a link's password never does.
type linkData struct {
	Code       string   `json:"code"`
	Domain     string   `json:"domain"`
	URL        string   `json:"url"`
	Title      string   `json:"title"`
	Tags       []string `json:"tags"`
	ExternalID string   `json:"external_id"`
	// Review is held, warned or banned.
	Review string `json:"review,omitempty"`

	spaceID int64
}

// isAboutLink reports whether the event's ID is that of a link.
func (e *Event) isAboutLink() bool {
	return e.Kind.Subject() == "link" || e.Kind.Subject() == "review" && review.Kind(e.Name).OnLink()
}

// setLink also names the link's space, which the events of review leave out to stay hidden from it.
func (d *changeData) setLink(l *linkData) {
	if d.Link = l; l != nil {
		d.Space = l.spaceID
	}
}

func newMessage[Data changeData | clickData](kind change.Kind, at time.Time, data Data) (Message, error) {
	encoded, err := json.Marshal(payload[Data]{Type: kind, Timestamp: at.UTC(), Data: data}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return Message{}, fmt.Errorf("encode a %s event: %w", kind, err)
	}
	return Message{ID: "msg_" + rand.Text(), Type: string(kind), Payload: string(encoded)}, nil
}

// links describes links as they are now.
func (s *Service) links(ctx context.Context, ids []int64) (map[int64]*linkData, error) {
	slices.Sort(ids)
	found, homes := map[int64]*linkData{}, map[int64]int64{}
	err := s.Store.ClickedLinks(ctx, slices.Compact(ids), func(l *link.Link) {
		found[l.ID] = &linkData{
			Code: l.Code, URL: l.URL, Title: l.Title, Tags: l.Details.Tags, ExternalID: l.ExternalID,
			Review: l.Restraint().String(), spaceID: l.SpaceID,
		}
		homes[l.ID] = l.DomainID
	})
	// Finding a host may read the store, so it waits until that connection is free.
	for id, l := range found {
		l.Domain = s.Host(homes[id])
	}
	return found, err
}
