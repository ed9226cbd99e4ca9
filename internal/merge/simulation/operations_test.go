package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
)

type operation struct {
	name string
	// do returns a refusal if the region cannot do it as things stand.
	do func(*world, *node) error
}

var (
	admin      = mergetest.Admin
	errNothing = fault.New(fault.NotFound, "nothing", "there is nothing to do it to")

	newLink, editLink     = operation{"make a link", (*world).newLink}, operation{"edit a link", (*world).editLink}
	renameLink, spend     = operation{"rename a link", (*world).renameLink}, operation{"spend a click", (*world).spend}
	dropLink, restoreLink = operation{"delete a link", (*world).dropLink}, operation{"restore a link", (*world).restoreLink}
	newSpace, editSpace   = operation{"make a space", (*world).newSpace}, operation{"edit a space", (*world).editSpace}
	rehandle, dropSpace   = operation{"rename a space", (*world).rehandle}, operation{"delete a space", (*world).dropSpace}
	setMember, leave      = operation{"set a member", (*world).setMember}, operation{"remove a member", (*world).leave}
	newAccount, rename    = operation{"make an account", (*world).newAccount}, operation{"rename an account", (*world).renameAccount}
	dropAccount, setEmail = operation{"delete an account", (*world).dropAccount}, operation{"set an address", (*world).setEmail}
	signIn, attach        = operation{"sign in", (*world).signIn}, operation{"attach or detach a login", (*world).attach}
	newName, editName     = operation{"claim a name", (*world).newName}, operation{"rename or release a name", (*world).editName}
	newNamespace, setHome = operation{"make a namespace", (*world).newNamespace}, operation{"set a home", (*world).setHome}
	newKey, revoke        = operation{"make a key", (*world).newKey}, operation{"revoke a key", (*world).revoke}
	prove, editDomain     = operation{"claim or prove a domain", (*world).prove}, operation{"edit a domain", (*world).editDomain}
	dropDomain, block     = operation{"remove a domain", (*world).dropDomain}, operation{"block or unblock", (*world).block}
	banLink, banSpace     = operation{"ban or allow a link", (*world).banLink}, operation{"ban or unban a space", (*world).banSpace}
	banAccount, draw      = operation{"ban or unban an account", (*world).banAccount}, operation{"draw IDs", (*world).draw}
	shareSpace            = operation{"make a space with two owners", (*world).shareSpace}
	setAvatar             = operation{"set a profile", (*world).setAvatar}
)

var themes = [][]operation{
	{newLink, newLink, editLink, renameLink, renameLink, dropLink, restoreLink, spend},
	{newLink, newLink, renameLink, newSpace, rehandle, setHome},
	{newSpace, newSpace, rehandle, editSpace, leave},
	{shareSpace, newAccount, setMember, setMember, leave, leave, leave, leave, dropAccount},
	{newAccount, newAccount, rename, setEmail, setEmail, dropAccount},
	{signIn, signIn, attach, newSpace, setMember, leave, dropAccount},
	{newName, newName, newName, editName, editName, newNamespace, setHome, draw},
	{newSpace, prove, prove, prove, editDomain, editDomain, dropDomain, dropSpace},
	{newLink, newSpace, newAccount, banLink, banLink, banSpace, banSpace, banAccount, banAccount},
	{newKey, revoke, block, block, draw},
	{newSpace, newLink, editLink, editSpace, renameLink, setAvatar, setAvatar, newKey, dropSpace},
}

func operationNames() (names []string) {
	for _, op := range slices.Concat(themes...) {
		names = append(names, op.name)
	}
	return names
}

// writeSome does not count the operations that are refused, unless too many are.
func (w *world) writeSome(n *node, mix []operation, count int) {
	for tries := 4 * count; count > 0 && tries > 0; tries-- {
		op := pick(w, mix)
		w.tick()
		n.knows[n.ID-1]++
		mark := len(w.trace)
		w.note("%d: %s, at %d", n.ID, op.name, n.Clock.Load()%1e9)
		if err := op.do(w, n); fault.Is(err, fault.Internal) {
			w.must(err)
		} else if err == nil {
			w.counts[op.name]++
			w.counts["write"]++
			count--
		} else {
			w.trace = w.trace[:mark]
		}
	}
}

func (w *world) word() string {
	return pick(w, []string{"ada", "ada", "Ada", "bob", "bob", "cyd", "dee"})
}

func (w *world) someSpace() access.SpaceRef {
	return access.SpaceRef{ID: cmp.Or(w.some("spaces"), space.FirstID)}
}

func (w *world) someLink(n *node) (l link.Link, at link.Address) {
	id := w.some("links")
	links, err := n.Store.LinksByID(w.ctx, []int64{id})
	w.must(err)
	l = links[id]
	// A deleted link's code may be another's by now.
	if holder, _, err := n.Store.LinkByCode(w.ctx, domain.DefaultID, l.Code); err == nil && holder.ID == id {
		at.Code = l.Code
	}
	w.note("   link %d at %q", id, at.Code)
	return l, at
}

func (w *world) code() string {
	// Somebody may choose by chance what another region has generated. A home cannot know of that.
	if c := pick(w, w.generated); c != nil && !w.homed[merge.CodesNamespace] && w.oneIn(4) {
		return c.name
	}
	return w.word()
}

func (w *world) newLink(n *node) error {
	d := link.Draft{Space: w.someSpace()}
	d.URL = optional.Of("https://example.com/" + w.secret("spaces", d.Space.ID))
	d.MaxClicks = optional.Of(w.rand.Int64N(3))
	if !w.oneIn(3) {
		d.Code = optional.Of(w.code())
	}
	made, _, err := n.Links.Create(w.ctx, admin, d)
	if err != nil {
		return err
	}
	w.note("   link %d in %d at %q", made.ID, made.SpaceID, made.Code)
	w.gave("links", made.ID)
	if c := w.claimed(n, region.OverCode, 0, made.ID, made.Code); !d.Code.Given {
		if slices.ContainsFunc(w.generated, func(other *claim) bool { return other.name == c.name }) {
			w.fail("no ID is given twice", "%s", c)
		}
		c.at, w.generated = region.Stamp{}, append(w.generated, c)
	}
	return nil
}

func (w *world) editLink(n *node) error {
	l, at := w.someLink(n)
	var f link.Fields
	switch text := w.secret("spaces", l.SpaceID); w.rand.IntN(5) {
	case 0:
		f.URL = optional.Of("https://example.com/" + text)
	case 1:
		f.Title = optional.Of(pick(w, []string{text, ""}))
	case 2:
		f.Tags, f.Description = optional.Of([]string{text}), optional.Of(text)
	case 3:
		f.Paused = optional.Of(!l.Flags.Has(link.Paused))
	default:
		f.MaxClicks = optional.Of(w.rand.Int64N(3))
	}
	_, err := n.Links.Edit(w.ctx, admin, at, f)
	return err
}

func (w *world) renameLink(n *node) error {
	l, at := w.someLink(n)
	to := w.code()
	_, err := n.Links.Edit(w.ctx, admin, at, link.Fields{Code: optional.Of(to)})
	if w.note("   to %q", to); err == nil && to != l.Code && !slices.Contains(l.Details.Aliases, to) {
		w.claimed(n, region.OverCode, 0, l.ID, to)
	}
	return err
}

func (w *world) dropLink(n *node) error {
	l, at := w.someLink(n)
	err := n.Links.Delete(w.ctx, admin, at)
	if err == nil {
		w.gaveUp(region.OverCode, 0, l.ID)
		w.deleted[thing{"links", l.ID}] = true
	}
	return err
}

func (w *world) restoreLink(n *node) error {
	_, at := w.someLink(n)
	_, err := n.Links.Restore(w.ctx, admin, at, 0)
	return err
}

func (w *world) spend(n *node) error {
	l, _ := w.someLink(n)
	if l.Behaviour().MaxClicks == 0 {
		return errNothing
	}
	_, err := n.Links.Spend(w.ctx, l.ID)
	return err
}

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
	id := pick(w, append([]int64{w.some("accounts")}, found.Owners...))
	reclaimed, err := n.Spaces.RemoveMember(w.ctx, admin, access.SpaceRef{ID: found.ID}, id)
	if w.note("   account %d from %d, reclaimed %t", id, found.ID, reclaimed); err == nil && reclaimed {
		w.deleted[thing{"reclaimed", found.ID}] = true
	}
	return err
}

func (w *world) newAccount(n *node) error {
	made, err := n.Accounts.Create(w.ctx, admin, account.Fields{Username: optional.Of(w.word())})
	if err == nil {
		w.note("   account %d as %q", made.ID, made.Username)
		w.gave("accounts", made.ID)
		w.claimed(n, region.OverUsername, name.Usernames.ID, made.ID, made.Username)
	}
	return err
}

func (w *world) renameAccount(n *node) error {
	id, to := w.some("accounts"), w.word()
	before, err := n.Accounts.Get(w.ctx, admin, id)
	if err != nil {
		return err
	}
	_, err = n.Accounts.Edit(w.ctx, admin, id, account.Fields{Username: optional.Of(to)})
	if w.note("   account %d to %q", id, to); err == nil && !strings.EqualFold(before.Username, to) {
		w.claimed(n, region.OverUsername, name.Usernames.ID, id, to)
	}
	return err
}

func (w *world) dropAccount(n *node) error {
	id := w.some("accounts")
	err := n.Erasure.DeleteAccount(w.ctx, admin, id)
	if w.note("   account %d", id); err == nil {
		w.deleted[thing{"accounts", id}] = true
	}
	return err
}

// setEmail writes as package signin does, which would need a mail server to get this far.
func (w *world) setEmail(n *node) error {
	id, email := w.some("accounts"), strings.ToLower(w.word())+"@example.com"
	c, err := n.Store.Credentials(w.ctx, id)
	w.must(err)
	former := c.Email
	c.AccountID, c.Email, c.PasswordHash = id, email, w.secret("accounts", id)
	err = n.Store.WriteSignIn(w.ctx, func(tx signin.Tx) error {
		if _, found := tx.Account(id); !found || tx.EmailHolder(email) != 0 {
			return errNothing
		}
		tx.RemoveEmail(former)
		tx.PutEmail(email, id)
		tx.PutCredentials(c)
		return nil
	})
	if w.note("   account %d to %s", id, email); err == nil {
		w.claimed(n, region.OverEmail, 0, id, email)
	}
	return err
}

func (w *world) login() account.Login {
	return account.Login{Provider: "idp", Subject: pick(w, []string{"one", "two", "three"})}
}

func (w *world) signIn(n *node) error {
	identity, created, err := n.Accounts.EnsureIdentity(w.ctx, admin, w.login())
	if err != nil || !created {
		return cmp.Or[error](err, errNothing)
	}
	w.note("   account %d for %s", identity.AccountID, identity.Subject)
	w.gave("accounts", identity.AccountID)
	return nil
}

func (w *world) attach(n *node) error {
	id, login := w.some("accounts"), w.login()
	if w.oneIn(2) {
		login.Subject = secretOf(thing{"accounts", id})
	}
	w.note("   account %d and %s", id, login.Subject)
	_, err := n.Accounts.Attach(w.ctx, admin, id, login)
	if fault.Is(err, fault.Conflict) {
		w.note("   detached")
		return n.Accounts.Detach(w.ctx, admin, id, login)
	}
	return err
}

func (w *world) newNamespace(n *node) error {
	_, err := n.Names.CreateNamespace(w.ctx, admin, pick(w, []string{"pets", "boats"}), pick(w, []name.Folding{name.Exact, name.Handle}))
	return err
}

func (w *world) newName(n *node) error {
	b, err := n.Names.Claim(w.ctx, admin, name.Draft{Namespace: "pets", Name: strings.ToLower(w.word())})
	if err == nil {
		w.note("   name %d of %d as %q", b.ID, b.NamespaceID, b.Folded)
		w.gave(fmt.Sprint("names of ", b.NamespaceID), b.ID)
		w.claimed(n, region.OverName, b.NamespaceID, b.ID, b.Folded)
	}
	return err
}

func (w *world) editName(n *node) error {
	b, err := n.Names.Get(w.ctx, admin, "pets", name.Ref{Name: strings.ToLower(w.word())})
	if err != nil {
		return err
	}
	to := strings.ToLower(w.word())
	if w.note("   name %d of %d to %q", b.ID, b.NamespaceID, to); to != b.Folded {
		if _, err = n.Names.Rename(w.ctx, admin, "pets", b.ID, to, optional.Value[string]{}); err == nil {
			w.claimed(n, region.OverName, b.NamespaceID, b.ID, to)
		}
	} else if err = n.Names.Release(w.ctx, admin, "pets", name.Ref{ID: optional.Of(b.ID)}); err == nil {
		w.note("   released")
		w.gaveUp(region.OverName, b.NamespaceID, b.ID)
		w.deleted[thing{fmt.Sprint("names of ", b.NamespaceID), b.ID}] = true
	}
	return err
}

func (w *world) setHome(n *node) error {
	pets, _, err := n.Store.Namespace(w.ctx, "pets")
	w.must(err)
	id := cmp.Or(pets.ID, pick(w, []int64{name.Handles.ID, merge.CodesNamespace}))
	if n.stage != serving || w.homed[id] {
		return errNothing
	}
	w.note("   of %d", id)
	w.homed[id] = true
	return n.Replica.SetHome(w.ctx, id, true, admin.AccountID)
}

func (w *world) draw(n *node) error {
	_, err := n.Sequences.Create(w.ctx, admin, sequence.Draft{Name: "orders", Step: optional.Of(pick(w, []int64{700, 1000, 2500}))})
	if fault.Is(err, fault.Internal) {
		return err
	}
	ids, err := n.Sequences.Next(w.ctx, admin, "orders", pick(w, []int{3, 1100}))
	for _, id := range ids {
		if w.drawn[id] {
			w.fail("no ID is given twice", "%d of orders", id)
		}
		w.drawn[id] = true
	}
	return err
}

func (w *world) newKey(n *node) error {
	ref := w.someSpace()
	made, err := n.Keys.Create(w.ctx, admin, apikey.Draft{Name: w.secret("spaces", ref.ID), Kind: access.SpaceKey, Space: ref, Role: access.Editor})
	if err == nil {
		w.gave("api_keys", made.Key.ID)
		w.made[fmt.Sprint("space of key ", made.Key.ID)] = []int64{ref.ID}
	}
	return err
}

func (w *world) revoke(n *node) error {
	id := w.some("api_keys")
	err := n.Keys.Revoke(w.ctx, admin, id)
	if err == nil {
		w.revoked = append(w.revoked, id)
	}
	return err
}

func (w *world) someDomain() domain.Address {
	at := domain.Address{Host: pick(w, []string{"go.example.com", "to.example.com", "on.example.com"}), Space: w.someSpace()}
	w.note("   %s of %d", at.Host, at.Space.ID)
	return at
}

func (w *world) prove(n *node) error {
	at := w.someDomain()
	if _, err := n.Spaces.Get(w.ctx, admin, at.Space); err != nil || w.oneIn(3) {
		at.Space.ID = space.FirstID
	}
	if _, err := n.Domains.Claim(w.ctx, admin, at); fault.Is(err, fault.Internal) || err == nil && w.oneIn(3) {
		return err
	}
	_, err := n.Domains.Prove(w.ctx, admin, at, domain.ByApproval)
	w.note("   proved by %d", at.Space.ID)
	return err
}

func (w *world) editDomain(n *node) error {
	at := w.someDomain()
	if home := n.Directory.ByHost(at.Host); home != nil {
		at.Space.ID = home.Holder()
	}
	text := w.secret("spaces", at.Space.ID)
	_, err := n.Domains.Edit(w.ctx, admin, at, pick(w, []domain.Patch{
		{Root: optional.Of(domain.Page{Title: text})}, {Expired: optional.Of(domain.Page{Title: text})},
		{Apple: optional.Of(fmt.Sprintf(`{"applinks":{"note":%q}}`, text))}, {Apple: optional.Of(fmt.Sprintf(`{"applinks":{"id":%q}}`, text))},
		{Android: optional.Of(fmt.Sprintf(`[{"note":%q}]`, text))}, {Apple: optional.Of("")},
	}))
	return err
}

func (w *world) dropDomain(n *node) error { return n.Domains.Remove(w.ctx, admin, w.someDomain()) }

// setAvatar writes as package profile does, without its pictures.
func (w *world) setAvatar(n *node) error {
	ref := w.someSpace()
	if _, err := n.Spaces.Get(w.ctx, admin, ref); err != nil {
		return err
	}
	p, err := n.Store.Profile(w.ctx, ref.ID)
	w.must(err)
	p.SpaceID = ref.ID
	text, kind, choice := w.secret("spaces", ref.ID), pick(w, []string{"image/png", "image/jpeg"}), w.rand.IntN(4)
	w.note("   of %d, choice %d", ref.ID, choice)
	return n.Store.WriteProfile(w.ctx, func(tx profile.Tx) error {
		switch choice {
		case 0:
			p.Entries = []profile.Entry{{LinkID: 1, Label: text}}
		case 1:
			if p.AvatarVersion == "" {
				return errNothing
			}
			p.AvatarVersion = ""
			tx.RemoveAvatar(ref.ID)
		default:
			p.AvatarVersion = text
			tx.PutAvatar(profile.Avatar{SpaceID: ref.ID, Version: text, ContentType: kind, Image: []byte(kind + text)})
		}
		tx.PutProfile(p)
		return nil
	})
}

func (w *world) turned(n *node, of thing, banned bool, err error) error {
	if w.note("   %v, banned %t", of, banned); err == nil && banned {
		w.bans = append(w.bans, turn{of, n, n.knows})
	} else if err == nil {
		w.lifts = append(w.lifts, turn{of, n, n.knows})
	}
	return err
}

func (w *world) block(n *node) error {
	number := 1 + w.rand.Int64N(2)
	entry, created, err := n.Blocklist.Add(w.ctx, admin, blocklist.Draft{Host: blockedHost(number), Action: blocklist.Block})
	if err == nil && created {
		w.gave("blocklist", entry.ID)
	} else if err == nil {
		err = n.Blocklist.Remove(w.ctx, admin, entry.ID)
	}
	return w.turned(n, thing{"blocklist_entries", number}, created, err)
}

func blockedHost(number int64) string { return fmt.Sprintf("bad%d.example", number) }

func (w *world) banLink(n *node) error {
	l, _ := w.someLink(n)
	d := review.Decision{Kind: review.BanLink, LinkID: l.ID}
	if l.Flags.Has(link.Banned) {
		d.Kind, d.Seen = review.Allow, l.ReachDigest()
	}
	_, err := n.Review.Decide(w.ctx, admin, d)
	return w.turned(n, thing{"links", l.ID}, d.Kind == review.BanLink, err)
}

func (w *world) banSpace(n *node) (err error) {
	ref := w.someSpace()
	banned, _ := n.Standings.Of(ref.ID)
	if banned {
		_, err = n.Spaces.Edit(w.ctx, admin, ref, space.Fields{RemoveFlags: []string{"banned"}})
	} else {
		_, err = n.Review.Decide(w.ctx, admin, review.Decision{Kind: review.BanSpace, Space: ref})
	}
	return w.turned(n, thing{"spaces", ref.ID}, !banned, err)
}

func (w *world) banAccount(n *node) error {
	id := w.some("accounts")
	if !n.Bans.Has(id) {
		_, err := n.Review.Decide(w.ctx, admin, review.Decision{Kind: review.BanAccount, AccountID: id})
		return w.turned(n, thing{"accounts", id}, true, err)
	}
	verdicts, err := n.Store.Verdicts(w.ctx, review.Scope{AccountID: id}, sequence.MaxID, 1)
	if w.must(err); len(verdicts) == 0 || !verdicts[0].UndoneAt.IsZero() {
		return errNothing
	}
	_, err = n.Review.Undo(w.ctx, admin, verdicts[0].ID)
	return w.turned(n, thing{"accounts", id}, false, err)
}
