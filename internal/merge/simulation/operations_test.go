package simulation

import (
	"cmp"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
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
	leaveAll              = operation{"remove each owner somewhere", (*world).leaveAll}
	crossBans             = operation{"ban a link twice, and allow it once", (*world).crossBans}
	shareSpace            = operation{"make a space with two owners", (*world).shareSpace}
	setAvatar             = operation{"set a profile", (*world).setAvatar}
)

var themes = [][]operation{
	{newLink, newLink, editLink, renameLink, renameLink, dropLink, restoreLink, spend},
	{newLink, newLink, renameLink, newSpace, rehandle, setHome},
	{newSpace, newSpace, rehandle, editSpace, leave},
	{shareSpace, newAccount, setMember, setMember, newAccount, leave, leaveAll, leaveAll, dropAccount},
	{newAccount, newAccount, rename, setEmail, setEmail, dropAccount},
	{signIn, signIn, attach, newSpace, setMember, leave, dropAccount},
	{newName, newName, newName, editName, editName, newNamespace, setHome, draw},
	{newSpace, prove, prove, prove, editDomain, editDomain, dropDomain, dropSpace},
	{newLink, newSpace, newAccount, banLink, crossBans, banSpace, banSpace, banAccount, banAccount},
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
