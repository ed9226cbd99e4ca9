package records

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/space"
)

// spaceLine names one owner. The others come as members.
type spaceLine struct {
	Kind        string         `json:"kind"`
	ID          int64          `json:"id"`
	Handle      string         `json:"handle"`
	HandleType  string         `json:"handle_type,omitzero"`
	Owner       int64          `json:"owner"`
	OwnerSince  time.Time      `json:"owner_since,omitzero"`
	Creator     int64          `json:"creator,omitzero"`
	Type        string         `json:"type,omitzero"`
	Name        string         `json:"name,omitzero"`
	Description string         `json:"description,omitzero"`
	Public      bool           `json:"public,omitzero"`
	ByService   bool           `json:"by_service,omitzero"`
	Flags       []string       `json:"flags,omitempty"`
	Attributes  jsontext.Value `json:"attributes,omitzero"`
	CreatedAt   time.Time      `json:"created_at,omitzero"`
	UpdatedAt   time.Time      `json:"updated_at,omitzero"`

	wanted space.Space
}

func (l *spaceLine) clean(caller access.Caller) error {
	l.wanted = space.Space{ID: l.ID, Creator: cmp.Or(l.Creator, l.Owner), Owners: []int64{l.Owner}, ByService: l.ByService}
	return cmp.Or(checkID("id", l.ID), checkID("owner", l.Owner), checkID("creator", l.wanted.Creator),
		l.wanted.Fill(space.Fields{
			Handle: optional.Of(l.Handle), HandleType: optional.Of(l.HandleType), Type: optional.Of(l.Type), Name: optional.Of(l.Name),
			Description: optional.Of(l.Description), Public: optional.Of(l.Public), Flags: optional.Of(l.Flags),
			Attributes: optional.Of(l.Attributes),
		}, caller),
		cleanTime("owner_since", &l.OwnerSince), cleanTime("created_at", &l.CreatedAt), cleanTime("updated_at", &l.UpdatedAt))
}

func spaceSubject(id int64) string { return "space " + strconv.FormatInt(id, 10) }

func heldOwner(spaceID, accountID int64) string { return fmt.Sprint("owner ", spaceID, accountID) }

func (l *spaceLine) subject() string { return spaceSubject(l.ID) }

func (l *spaceLine) related() []string {
	return []string{accountSubject(l.Owner), heldName(l.wanted.HandleKey())}
}

func (l *spaceLine) want(p Prefetch) {
	p.WantSpace(l.ID)
	p.WantAccount(l.Owner)
	p.WantBinding(l.wanted.HandleKey())
	p.WantBindingOf(name.Handles.ID, l.ID)
}

func (l *spaceLine) place(b *batch) (v verdict, err error) {
	s := l.wanted
	if stored, found := b.Space(l.ID); found {
		return l.compare(&stored)
	}
	if err := b.needAccount(l.Owner); err != nil {
		return v, err
	}
	if b.held(heldName(s.HandleKey())) {
		return v, errTaken("handle", s.Handle)
	}
	s.CreatedAt = cmp.Or(l.CreatedAt, b.now)
	s.UpdatedAt = cmp.Or(l.UpdatedAt, s.CreatedAt)
	owner := space.Member{SpaceID: s.ID, AccountID: l.Owner, Role: access.Owner, CreatedAt: cmp.Or(l.OwnerSince, s.CreatedAt)}
	if err := space.AddImported(b, s, owner, b.caller); err != nil {
		return v, err
	}
	b.hold(heldName(s.HandleKey()))
	b.hold(heldOwner(s.ID, l.Owner))
	return added, nil
}

func (l *spaceLine) compare(stored *space.Space) (v verdict, err error) {
	same := isSame(l.CreatedAt, stored.CreatedAt, stored.HandleKey() == l.wanted.HandleKey() && stored.Creator == l.wanted.Creator)
	if l.ID == space.FirstID {
		// Every installation has its first administrator's space under this ID.
		same = l.wanted.Creator == account.FirstID
	}
	switch {
	case !stored.ReclaimedAt.IsZero():
		return v, errIDReleased
	case !same:
		return v, errIDTaken("another space (handle %q, made at %s)", stored.Handle, formatTime(stored.CreatedAt))
	}
	return verdict{differs: stored.Differences(&l.wanted)}, nil
}

type memberLine struct {
	Kind      string      `json:"kind"`
	Space     int64       `json:"space"`
	Account   int64       `json:"account"`
	Role      access.Role `json:"role"`
	CreatedAt time.Time   `json:"created_at,omitzero"`
}

func (l *memberLine) clean(access.Caller) error {
	if l.Role == "" {
		return fault.Field("role", "role is required: owner, editor or viewer")
	}
	return cmp.Or(checkID("space", l.Space), checkID("account", l.Account), l.Role.Check(), cleanTime("created_at", &l.CreatedAt))
}

func (l *memberLine) subject() string {
	return fmt.Sprintf("member %d of space %d", l.Account, l.Space)
}

func (l *memberLine) related() []string {
	return []string{accountSubject(l.Account), spaceSubject(l.Space), heldOwner(l.Space, l.Account)}
}

func (l *memberLine) want(p Prefetch) {
	p.WantAccount(l.Account)
	p.WantSpace(l.Space)
	p.WantMember(l.Space, l.Account)
}

func (l *memberLine) place(b *batch) (v verdict, err error) {
	joined, stored := b.Space(l.Space)
	if err := cmp.Or(b.need(spaceSubject(l.Space), stored && joined.ReclaimedAt.IsZero()), b.needAccount(l.Account)); err != nil {
		return v, err
	}
	m, found := b.Member(l.Space, l.Account)
	if b.held(heldOwner(l.Space, l.Account)) {
		m.Role, found = access.Owner, true
	}
	switch {
	case found:
		v.compare("role", m.Role == l.Role)
		return v, nil
	case b.DryRun && !stored:
		return added, nil
	}
	return added, space.JoinImported(b, space.Member{SpaceID: l.Space, AccountID: l.Account, Role: l.Role, CreatedAt: cmp.Or(l.CreatedAt, b.now)}, b.caller)
}
