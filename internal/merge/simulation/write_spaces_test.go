package simulation

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
)

func (w *world) newSpace(n *node) error {
	owner := cmp.Or(w.some("accounts"), account.FirstID)
	made, err := n.Spaces.Register(w.ctx, admin, space.Draft{Owner: optional.Of(owner), Fields: space.Fields{
		Handle: optional.Of(w.word()), Attributes: optional.Of(jsontext.Value(pick(w, []string{`{}`, `{"z":1,"a":[2]}`}))),
	}})
	if err == nil {
		w.note("   space %d of %d at %q", made.ID, owner, made.Handle)
		w.gave("spaces", made.ID)
		w.owned[owner] = append(w.owned[owner], made.ID)
		w.claimed(n, region.OverHandle, name.Handles.ID, made.ID, made.Handle)
	}
	return err
}

func (w *world) shareSpace(n *node) error {
	if err := w.newSpace(n); err != nil {
		return err
	}
	id, spaceID := w.some("accounts"), w.made["spaces"][len(w.made["spaces"])-1]
	_, err := n.Spaces.SetMember(w.ctx, admin, access.SpaceRef{ID: spaceID}, id, access.Owner)
	if fault.Is(err, fault.Internal) {
		return err
	}
	w.note("   and of %d: %v", id, err)
	w.owned[id] = append(w.owned[id], spaceID)
	return nil
}

func (w *world) editSpace(n *node) error {
	ref := w.someSpace()
	text := w.secret("spaces", ref.ID)
	_, err := n.Spaces.Edit(w.ctx, admin, ref, pick(w, []space.Fields{
		{Name: optional.Of(text)}, {AddFlags: []string{"bit20"}}, {RemoveFlags: []string{"bit20"}},
		{Attributes: optional.Of(jsontext.Value(fmt.Sprintf(`{%q:%q}`, pick(w, []string{"a", "m", text}), text)))},
		{Attributes: optional.Of(jsontext.Value(`{"a":null}`))},
	}))
	return err
}

func (w *world) rehandle(n *node) error {
	ref, to := w.someSpace(), w.word()
	before, err := n.Spaces.Get(w.ctx, admin, ref)
	if err != nil {
		return err
	}
	_, err = n.Spaces.Edit(w.ctx, admin, ref, space.Fields{Handle: optional.Of(to)})
	if w.note("   space %d to %q", ref.ID, to); err == nil && !strings.EqualFold(before.Handle, to) {
		// The first space's own handle is in no ledger.
		c := w.claimed(n, region.OverHandle, name.Handles.ID, ref.ID, to)
		c.disturbed = c.disturbed || ref.ID == space.FirstID
	}
	return err
}

func (w *world) dropSpace(n *node) error {
	id := w.some("spaces")
	if id == 0 {
		return errNothing
	}
	err := n.Erasure.DeleteSpace(w.ctx, admin, access.SpaceRef{ID: id})
	if w.note("   space %d", id); err == nil {
		w.deleted[thing{"spaces", id}] = true
	}
	return err
}

func (w *world) setMember(n *node) error {
	ref, id, role := w.someSpace(), w.some("accounts"), pick(w, []access.Role{access.Owner, access.Owner, access.Owner, access.Editor})
	_, err := n.Spaces.SetMember(w.ctx, admin, ref, id, role)
	if w.note("   account %d as %s of %d", id, role, ref.ID); err == nil && role == access.Owner {
		w.owned[id] = append(w.owned[id], ref.ID)
	}
	return err
}

func (w *world) leave(n *node) error {
	found, err := n.Spaces.Get(w.ctx, admin, w.someSpace())
	if err != nil {
		return err
	} else if len(found.Owners) < 2 && !w.oneIn(6) {
		return errNothing
	}
	return w.remove(n, found.ID, pick(w, append([]int64{w.some("accounts")}, found.Owners...)))
}

func (w *world) remove(n *node, spaceID, id int64) error {
	reclaimed, err := n.Spaces.RemoveMember(w.ctx, admin, access.SpaceRef{ID: spaceID}, id)
	if w.note("   account %d from %d in region %d, reclaimed %t", id, spaceID, n.ID, reclaimed); err == nil && reclaimed {
		w.deleted[thing{"reclaimed", spaceID}] = true
	}
	return err
}

// elsewhere makes a write in the next region too, for clashes that chance would seldom bring about.
func (w *world) elsewhere(n *node, do func(*node) error) {
	if other := w.nodes[int(n.ID)%len(w.nodes)]; other.stage == serving {
		w.tick()
		other.knows[other.ID-1]++
		if err := do(other); fault.Is(err, fault.Internal) {
			w.must(err)
		}
	}
}

func (w *world) leaveAll(n *node) error {
	found, err := n.Spaces.Get(w.ctx, admin, w.someSpace())
	if err != nil || len(found.Owners) != 2 || n.stage != serving {
		return cmp.Or[error](err, errNothing)
	}
	goes := func(id int64) func(*node) error {
		return func(n *node) error {
			if id != account.FirstID && w.oneIn(3) {
				return w.deleteAccount(n, id)
			}
			return w.remove(n, found.ID, id)
		}
	}
	if err = goes(found.Owners[0])(n); err == nil {
		w.elsewhere(n, goes(found.Owners[1]))
	}
	return err
}
