// Package audit keeps who changed what. Its entries are written in the transactions of the changes themselves.
package audit

import (
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
)

// registrationsPerShelf must never change.
const registrationsPerShelf = 256

// Row packs the entries that one commit puts on one shelf. A space's ID is its shelf, and 0 that of entries about no
// space. Registrations of neighbouring spaces share a negative shelf, so that registering many costs few rows.
type Row struct {
	// Clock is that of the row's last change, so it tells the rows of a lane apart.
	Shelf, Clock, Lane int64
	Runs               []Run
}

func registrationShelf(spaceID int64) int64 { return -1 - spaceID/registrationsPerShelf }

// Run stands for entries that differ only in their subject. It is stored as JSON.
type Run struct {
	Kind      change.Kind `json:"kind"`
	Actor     int64       `json:"actor,omitzero"`
	AccountID int64       `json:"account,omitzero"`
	Name      string      `json:"name,omitempty"`
	Fields    []string    `json:"fields,omitempty"`
	IDs       []int64     `json:"ids"`
}

// Pack turns stamped changes into rows. It leaves out the name service's claims, which are an application's data.
func Pack(changes []change.Change) (rows []*Row) {
	byShelf := map[int64]*Row{}
	for i := range changes {
		c := &changes[i]
		if c.Kind.Subject() == "name" || c.Merged {
			continue
		}
		shelf := c.SpaceID
		if c.Kind == change.SpaceCreated {
			shelf = registrationShelf(c.ID)
		}
		row := byShelf[shelf]
		if row == nil {
			row = &Row{Shelf: shelf, Lane: c.Lane}
			byShelf[shelf], rows = row, append(rows, row)
		}
		row.add(c)
	}
	return rows
}

func (r *Row) add(c *change.Change) {
	r.Clock = c.Clock
	name := c.PublicName()
	if len(r.Runs) > 0 {
		last := &r.Runs[len(r.Runs)-1]
		if last.Kind == c.Kind && last.Actor == c.Actor && last.AccountID == c.AccountID && last.Name == name && slices.Equal(last.Fields, c.Fields) {
			last.IDs = append(last.IDs, c.ID)
			return
		}
	}
	r.Runs = append(r.Runs, Run{Kind: c.Kind, Actor: c.Actor, AccountID: c.AccountID, Name: name, Fields: c.Fields, IDs: []int64{c.ID}})
}

// Position is an entry's place in the log.
type Position struct {
	Clock int64 `json:"clock"`
	Lane  int64 `json:"lane"`
	Index int   `json:"index"`
}

func (p Position) Time() time.Time { return time.UnixMicro(p.Clock).UTC() }

// ID tells the entry from every other.
func (p Position) ID() string { return fmt.Sprintf("%x-%x-%x", p.Clock, p.Lane, p.Index) }

// Entry is one change. An ID is 0 where there is none, and an Actor of 0 is Jaunt itself.
type Entry struct {
	Position
	Kind                                 change.Kind
	SubjectID, SpaceID, Actor, AccountID int64
	Name                                 string
	Fields                               []string
}

// entries appends the row's, oldest first.
func (r *Row) entries(entries []Entry) []Entry {
	at := Position{Clock: r.Clock, Lane: r.Lane}
	for _, run := range r.Runs {
		for _, id := range run.IDs {
			e := Entry{
				Position: at, Kind: run.Kind, SubjectID: id, SpaceID: r.Shelf, Actor: run.Actor, AccountID: run.AccountID,
				Name: run.Name, Fields: run.Fields,
			}
			if r.Shelf < 0 {
				e.SpaceID = id
			}
			entries = append(entries, e)
			at.Index++
		}
	}
	return entries
}
