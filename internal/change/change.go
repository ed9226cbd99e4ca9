// Package change describes the feed of committed writes, which drives every reaction to one.
package change

import (
	"context"
	"strings"
	"sync"
	"time"
)

// Kind says what happened. Kinds are stored, so their texts never change.
type Kind string

const (
	LinkCreated Kind = "link.created"
	LinkUsedUp  Kind = "link.used_up"
	LinkEdited  Kind = "link.edited"
	LinkDeleted Kind = "link.deleted"

	DomainClaimed   Kind = "domain.claimed"
	DomainWithdrawn Kind = "domain.withdrawn"
	DomainAdded     Kind = "domain.added"
	DomainEdited    Kind = "domain.edited"
	DomainRemoved   Kind = "domain.removed"

	SequenceCreated  Kind = "sequence.created"
	SequenceMoved    Kind = "sequence.moved"
	NamespaceCreated Kind = "namespace.created"
	NamespaceEdited  Kind = "namespace.edited"
	NameClaimed      Kind = "name.claimed"
	NameRenamed      Kind = "name.renamed"
	NameReleased     Kind = "name.released"

	AccountCreated   Kind = "account.created"
	AccountEdited    Kind = "account.edited"
	IdentityAttached Kind = "identity.attached"
	IdentityDetached Kind = "identity.detached"
	KeyCreated       Kind = "key.created"
	KeyRevoked       Kind = "key.revoked"

	SpaceCreated   Kind = "space.created"
	SpaceEdited    Kind = "space.edited"
	SpaceBanned    Kind = "space.banned"
	SpaceUnbanned  Kind = "space.unbanned"
	SpaceReclaimed Kind = "space.reclaimed"
	MemberSet      Kind = "member.set"
	MemberRemoved  Kind = "member.removed"
)

// Subject is the part of the kind before its dot, such as "link".
func (k Kind) Subject() string {
	subject, _, _ := strings.Cut(string(k), ".")
	return subject
}

// Retention is how long the feed keeps a change.
const Retention = 24 * time.Hour

// Change is one event. The store fills in Stamp when it commits.
type Change struct {
	Stamp `json:"-"`

	Kind Kind `json:"kind"`
	// ID is that of the thing which Kind names.
	ID          int64 `json:"id,omitzero"`
	SpaceID     int64 `json:"space,omitzero"`
	DomainID    int64 `json:"domain,omitzero"`
	NamespaceID int64 `json:"namespace,omitzero"`
	// AccountID is the member that joined or left.
	AccountID int64 `json:"account,omitzero"`
	// Turn orders the bans of a space and their liftings, which may be in different lanes.
	Turn int64 `json:"turn,omitzero"`
	// Actor is the account that asked, or 0 for Jaunt itself.
	Actor int64 `json:"actor,omitzero"`
	// Fields names what an edit changed, as the API does.
	Fields []string `json:"fields,omitempty"`
	// Names are the texts under which the thing was or is found, such as a link's codes.
	Names []string `json:"names,omitempty"`
	// State is the thing as it now is, in JSON, for the few kinds of thing that every node holds whole.
	State string `json:"state,omitempty"`
	// Receipt is the ID of the receipt that may repeat the thing's texts. An erasure finds it by this.
	Receipt string `json:"receipt,omitempty"`
	// Merged says that the change follows another region's, which has audited and published that, and sent its webhooks.
	Merged bool `json:"merged,omitzero"`
}

// Stamp places a change. Each run of a process owns a lane, and numbers its changes from 1 without gaps.
type Stamp struct {
	Lane, Number int64
	// Clock is a hybrid logical clock, in microseconds since 1970.
	Clock  int64
	Region int
}

// Log takes the changes of a transaction.
type Log interface {
	Record(Change)
}

// Subscriber hears of commits before their callers do, so it must be quick, and must not write.
type Subscriber interface {
	Changed([]Change)
	// Lost says that some changes will never arrive, so whatever was derived from the store is suspect. It may
	// read the store. After an error it is called again.
	Lost(context.Context) error
}

// CatchUp returns once the subscribers have heard of every commit that any process made before the call. It is nil
// where one process makes them all.
type CatchUp func() error

// Clock never runs backwards, and stays ahead of every clock that it has observed.
type Clock struct {
	mu   sync.Mutex
	last int64
}

// Reserve returns the first of count consecutive readings.
func (c *Clock) Reserve(now time.Time, count int) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := max(c.last+1, now.UnixMicro())
	c.last = first + int64(count) - 1
	return first
}

func (c *Clock) Observe(reading int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = max(c.last, reading)
}
