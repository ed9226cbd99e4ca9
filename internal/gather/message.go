package gather

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/click"
)

// version rises only if a release that ignores the members it does not know would misread a message.
const version = 1

var topic = &backbone.Topic{Name: "clicks", MaxAge: 7 * 24 * time.Hour, MaxBytes: 1 << 30}

var errNewer = errors.New("its clicks come from a newer release, and wait in its stream until this region is upgraded")

// A message holds all of a journal's clicks from one position to another. One without a journal only makes the stream.
type message struct {
	Version int    `json:"version"`
	Journal string `json:"journal"`
	// Warehouse is the identity of the ClickHouse in which the journal's node stores these clicks, if it has one.
	Warehouse string `json:"warehouse"`
	From      uint64 `json:"from"`
	To        uint64 `json:"to"`
	// Earlier counts the journal's clicks before From.
	Earlier uint64   `json:"earlier"`
	Texts   []string `json:"texts"`
	Rows    []row    `json:"rows"`
}

type row struct {
	Offset  uint64 `json:"o"`
	At      int64  `json:"t"`
	Link    int64  `json:"l"`
	Space   int64  `json:"s"`
	Domain  int64  `json:"d"`
	Visitor uint64 `json:"v"`
	Address uint64 `json:"a"`
	Bot     bool   `json:"b,omitzero"`
	// Texts follows click.TextColumns, to which a later release may add.
	Texts []uint32 `json:"x"`
}

// encode sends only the texts that the rows use.
func encode(b *click.Batch, warehouse string) ([]byte, error) {
	m := message{
		Version: version, Journal: b.Journal, Warehouse: warehouse, From: b.From, To: b.To, Earlier: b.Earlier,
		Texts: []string{""}, Rows: make([]row, len(b.Rows)),
	}
	const columns = len(click.TextColumns)
	renumbered, all := make([]uint32, len(b.Texts)), make([]uint32, columns*len(b.Rows))
	for i := range b.Rows {
		r, texts := &b.Rows[i], all[i*columns:][:columns]
		for column, text := range r.Texts {
			if text != 0 && renumbered[text] == 0 {
				renumbered[text], m.Texts = uint32(len(m.Texts)), append(m.Texts, b.Texts[text])
			}
			texts[column] = renumbered[text]
		}
		m.Rows[i] = row{r.Offset, r.At, r.LinkID, r.SpaceID, r.DomainID, r.VisitorHash, r.AddressHash, r.Bot, texts}
	}
	return json.Marshal(&m)
}

// A parcel is clicks of one journal, with the Warehouse of their message.
type parcel struct {
	click.Batch
	warehouse string
}

func decode(body []byte) (*parcel, error) {
	var m message
	err := json.Unmarshal(body, &m)
	if err != nil {
		// The rest of a newer message may have any shape.
		var head struct {
			Version int `json:"version"`
		}
		_ = json.Unmarshal(body, &head)
		m.Version = head.Version
	}
	switch {
	case m.Version > version:
		return nil, errNewer
	case err != nil:
		return nil, err
	case m.Journal == "":
		return &parcel{}, nil
	case uuid.Validate(m.Journal) != nil || len(m.Texts) == 0 || m.Texts[0] != "":
		return nil, errors.New("the message lacks its journal or its texts")
	}
	p := &parcel{click.Batch{
		Journal: m.Journal, From: m.From, To: m.To, Earlier: m.Earlier, Texts: m.Texts, Rows: make([]click.Row, len(m.Rows)),
	}, m.Warehouse}
	next := m.From
	for i, r := range m.Rows {
		p.Rows[i] = click.Row{
			Offset: r.Offset, At: r.At, LinkID: r.Link, SpaceID: r.Space, DomainID: r.Domain, VisitorHash: r.Visitor, AddressHash: r.Address, Bot: r.Bot,
		}
		for _, text := range r.Texts[:copy(p.Rows[i].Texts[:], r.Texts)] {
			if int(text) >= len(m.Texts) {
				return nil, fmt.Errorf("click %d has a text that the message lacks", i+1)
			}
		}
		if r.Offset < next || r.Offset >= m.To {
			return nil, fmt.Errorf("click %d is out of order", i+1)
		}
		next = r.Offset + 1
	}
	return p, nil
}
