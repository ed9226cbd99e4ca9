package region

import (
	"math"
	"time"
)

// PassedOn is the Heard of a retired region, once its last writes are in this one's own log.
const PassedOn = math.MaxInt64

// State is a database's own part in the regions.
type State struct {
	// Region is 0 for an installation without regions.
	Region ID
	// Token tells this database from any other that takes the same number.
	Token string
	Clock int64
	// Dealt says that there has been a second region, so that sequences are shared out.
	Dealt bool
	// Ready is false until a region that joins has caught up. Copying is then how far its copy has come.
	Ready   bool
	Copying string
}

// Seat is the region whose blocks of each sequence this database draws, or 0 while it draws them all.
func (s *State) Seat() ID {
	if !s.Dealt {
		return 0
	}
	return s.Region
}

// Member is a region of the installation.
type Member struct {
	ID                  ID
	Token               string
	JoinedAt, RetiredAt time.Time
}

// Roster lists the members by number, retired ones too.
type Roster []Member

func (r Roster) Find(id ID) (Member, bool) {
	for _, m := range r {
		if m.ID == id {
			return m, true
		}
	}
	return Member{}, false
}

// Others returns the regions beside one that are not retired.
func (r Roster) Others(beside ID) (ids []ID) {
	for _, m := range r {
		if m.ID != beside && m.RetiredAt.IsZero() {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// Lowest is the region that admits others.
func (r Roster) Lowest() ID {
	if active := r.Others(0); len(active) > 0 {
		return active[0]
	}
	return First
}

// Acting returns the region that does another's work: itself, or the lowest once it is retired. 0 stands for First.
func (r Roster) Acting(id ID) ID {
	id = max(id, First)
	if m, found := r.Find(id); found && !m.RetiredAt.IsZero() {
		return r.Lowest()
	}
	return id
}

// Peer is how far this region has come with another's log. Its own Peer has the Cursor up to which it has published,
// and in Said its own Settled.
type Peer struct {
	ID ID
	// Cursor is the position up to which the log has been taken without a gap.
	Cursor int64
	// Heard is the clock up to which all of the region's writes have been applied.
	Heard int64
	// Said is the report that came with Heard.
	Said Report
	// InStream is the number of the last message taken from the region's stream.
	InStream int64
	// Parked counts the region's parked messages.
	Parked int64
}
