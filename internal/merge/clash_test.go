package merge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/store"
)

func TestClashes(t *testing.T) {
	inRegions(t, theLastTwoOwnersGo, twoAccountsForOneLogin, aBannedAccountPassesNoRoleOn, twoSpacesProveOneDomain, aWithdrawnClaimThatWasProved,
		oneNamespaceFromTwoRegions, oneLinkGivenOneCodeTwice, aHolderThatBecomesTheLater, aRestoredLinkListsItsCodes, erasureLeavesNoText)
}

func (w trio) told(tables mergetest.Tables, contest region.Contest, subject int64) mergetest.Row {
	w.Helper()
	var found []mergetest.Row
	for _, row := range tables.Where("region_conflicts", "subject_id", subject) {
		if row["contest"] == string(contest) {
			found = append(found, row)
		}
	}
	if len(found) != 1 {
		w.Fatalf("the conflicts over the %s of %d are %v", contest, subject, found)
	}
	return found[0]
}

func theLastTwoOwnersGo(w trio) {
	type way func(r *mergetest.Region, in access.SpaceRef, self, other int64)
	as := func(id int64) access.Caller { return access.Caller{AccountID: id, Kind: access.AccountKey} }
	leave := func(r *mergetest.Region, in access.SpaceRef, self, _ int64) {
		must(r.Spaces.RemoveMember(ctx, as(self), in, self))
	}
	oust := func(r *mergetest.Region, in access.SpaceRef, self, other int64) {
		must(r.Spaces.RemoveMember(ctx, as(self), in, other))
	}
	stepDown := func(r *mergetest.Region, in access.SpaceRef, self, _ int64) {
		must(r.Spaces.SetMember(ctx, as(self), in, self, access.Viewer))
	}
	vanish := func(r *mergetest.Region, _ access.SpaceRef, self, _ int64) {
		check(w, r.Erasure.DeleteAccount(ctx, as(self), self))
	}
	for i, c := range []struct {
		first, second way
		stays         string
	}{{leave, leave, "second"}, {oust, oust, "first"}, {leave, stepDown, "second"}, {leave, vanish, "first"}, {vanish, vanish, "admin"}} {
		ids := map[string]int64{
			"first": newAccount(w.one, fmt.Sprint("first", i)), "second": newAccount(w.one, fmt.Sprint("second", i)), "admin": account.FirstID,
		}
		in := newSpace(w.one, fmt.Sprint("shared", i), ids["first"])
		must(w.one.Spaces.SetMember(ctx, admin, in, ids["second"], access.Owner))
		w.heal()
		c.first(w.one, in, ids["first"], ids["second"])
		w.later()
		c.second(w.two, in, ids["second"], ids["first"])
		tables := w.agree()
		w.equal(fmt.Sprint("the owner in case ", i), tables.Find("spaces", "id", in.ID)["owners"], fmt.Sprint(ids[c.stays]))
		w.equal("the account that is told", w.told(tables, region.OverOwners, in.ID)["account_id"], fmt.Sprint(ids[c.stays]))
		w.equal("its role", string(must(w.three.Spaces.Member(ctx, admin, in, ids[c.stays])).Role), string(access.Owner))
	}
}

func twoAccountsForOneLogin(w trio) {
	login := account.Login{Provider: "idp", Subject: "twice"}
	var ids []int64
	var spaces []access.SpaceRef
	for _, r := range []*mergetest.Region{w.two, w.one} {
		identity, _, err := r.Accounts.EnsureIdentity(ctx, admin, login)
		ids = append(ids, must(identity, err).AccountID)
		spaces = append(spaces, newSpace(r, fmt.Sprint("login", r.ID), identity.AccountID))
		w.later()
	}
	w.equal("the heir", w.told(w.agree(), region.OverIdentity, ids[1])["given"], fmt.Sprint(ids[0]))
	w.equal("the login's account", fmt.Sprint(must(w.three.Accounts.FindIdentity(ctx, admin, login)).AccountID), fmt.Sprint(ids[0]))
	for _, in := range spaces {
		w.equal("its role", string(must(w.three.Spaces.Member(ctx, admin, in, ids[0])).Role), string(access.Owner))
	}
}

func aBannedAccountPassesNoRoleOn(w trio) {
	login := account.Login{Provider: "idp", Subject: "banned"}
	heir, _, err := w.two.Accounts.EnsureIdentity(ctx, admin, login)
	must(heir, err)
	w.later()
	loser, _, err := w.one.Accounts.EnsureIdentity(ctx, admin, login)
	in := newSpace(w.one, "spam", must(loser, err).AccountID)
	must(w.one.Review.Decide(ctx, admin, review.Decision{Kind: review.BanAccount, AccountID: loser.AccountID}))
	w.told(w.agree(), region.OverIdentity, loser.AccountID)
	_, err = w.three.Spaces.Member(ctx, admin, in, heir.AccountID)
	if !fault.Is(err, fault.NotFound) {
		w.Errorf("asking for the heir's role gave %v", err)
	}
}

func twoSpacesProveOneDomain(w trio) {
	const host = "both.example.com"
	winner, loser := domain.Address{Host: host, Space: newSpace(w.two, "winner", admin.AccountID)}, domain.Address{Host: host, Space: newSpace(w.one, "loser", admin.AccountID)}
	proveDomain(w.two, winner, "of the winner")
	w.later()
	proveDomain(w.one, loser, "of the loser")
	tables := w.agree()
	home := w.three.Directory.ByHost(host)
	file, _, err := home.File(ctx, domain.FileNames()[0])
	w.equal("the file", must(file, err).Content, `{"note":"of the winner"}`)
	w.equal("the root", home.Shown().Root.Title, "of the winner")
	w.equal("who is told", w.told(tables, region.OverDomain, home.ID)["space_id"], fmt.Sprint(loser.Space.ID))
	if claim := must(w.one.Domains.Get(ctx, admin, loser)); claim.Status != domain.Taken || claim.Proof != "" {
		w.Errorf("the loser has %+v", claim)
	}
	w.lacks("of the loser")
}

func aWithdrawnClaimThatWasProved(w trio) {
	at := domain.Address{Host: "withdrawn.example.com", Space: newSpace(w.one, "withdrawn", admin.AccountID)}
	must(w.one.Domains.Claim(ctx, admin, at))
	w.heal()
	must(w.two.Domains.Prove(ctx, admin, at, domain.ByApproval))
	check(w, w.one.Domains.Remove(ctx, admin, at))
	w.agree()
	w.equal("the claim", string(must(w.one.Domains.Get(ctx, admin, at)).Status), string(domain.Active))
	check(w, w.one.Domains.Remove(ctx, admin, at))
	if w.agree(); !w.two.Directory.ByHost(at.Host).IsVacant() {
		w.Error("the space could not give the domain up")
	}
}

func oneNamespaceFromTwoRegions(w trio) {
	rex := must(w.one.Names.Claim(ctx, admin, name.Draft{Namespace: "dogs", Name: "rex"}))
	fido := must(w.two.Names.Claim(ctx, admin, name.Draft{Namespace: "dogs", Name: "fido"}))
	w.later()
	folding := must(w.three.Names.CreateNamespace(ctx, admin, "dogs", name.Handle))
	tables := w.agree()
	if found := must(w.three.Names.ByNames(ctx, admin, "dogs", "", []string{"rex", "fido"})); *found[0] != rex || *found[1] != fido || rex.ID == fido.ID {
		w.Errorf("the namespace has %v and %v", found[0], found[1])
	}
	given := w.told(tables, region.OverNamespace, folding.ID)["given"]
	if kept, _, err := w.one.Store.Namespace(ctx, given); err != nil || kept.ID != folding.ID || !strings.HasPrefix(given, "dogs-") {
		w.Errorf("the one that folds otherwise is %+v under %q, %v", kept, given, err)
	}
}

func oneLinkGivenOneCodeTwice(w trio) {
	in := newSpace(w.one, "twice", admin.AccountID)
	first := newLink(w.one, in, "before")
	w.heal()
	editLink(w.one, "before", link.Fields{Code: optional.Of("after")})
	w.later()
	newLink(w.two, in, "after")
	w.later()
	editLink(w.three, "before", link.Fields{Code: optional.Of("after")})
	w.agree()
	w.equal("the holder", fmt.Sprint(linkAt(w.two, "after").ID), fmt.Sprint(first.ID))
}

func aHolderThatBecomesTheLater(w trio) {
	in := newSpace(w.one, "restamped", admin.AccountID)
	w.heal()
	must(w.one.Spaces.Edit(ctx, admin, in, space.Fields{Handle: optional.Of("wanted")}))
	w.later()
	between := newSpace(w.two, "wanted", admin.AccountID)
	w.later()
	must(w.three.Spaces.Edit(ctx, admin, in, space.Fields{Handle: optional.Of("wanted")}))
	w.hear(w.one, w.two)
	w.hear(w.one, w.three)
	w.hear(w.two, w.three)
	w.agree()
	for _, r := range w.all() {
		w.equal("the holder", fmt.Sprint(must(r.Spaces.Get(ctx, admin, access.SpaceRef{Handle: "wanted"})).ID), fmt.Sprint(between.ID))
	}
}

func aRestoredLinkListsItsCodes(w trio) {
	newLink(w.one, firstSpace, "oldest")
	editLink(w.one, "oldest", link.Fields{Code: optional.Of("older")})
	w.heal()
	editLink(w.one, "older", link.Fields{Code: optional.Of("newest")})
	w.later()
	check(w, w.two.Links.Delete(ctx, admin, link.Address{Code: "older"}))
	newLink(w.two, firstSpace, "oldest")
	must(w.two.Links.Restore(ctx, admin, link.Address{Code: "older"}, 0))
	w.agree()
	w.equal("the aliases", fmt.Sprint(linkAt(w.three, "newest").Details.Aliases), "[older]")
}

// lacks looks through every region's shared tables and records.
func (w trio) lacks(text string) {
	w.Helper()
	for _, r := range w.all() {
		var kept []merge.Kept
		write(r, func(tx *store.Tx) { kept = tx.KeptAfter(region.Ref{}, 10_000) })
		for _, record := range kept {
			if strings.Contains(fmt.Sprint(record), text) {
				w.Errorf("region %d keeps %v", r.ID, record)
			}
		}
		for table, rows := range tablesOf(r) {
			if strings.Contains(fmt.Sprint(rows), text) {
				w.Errorf("region %d has %q in %s", r.ID, text, table)
			}
		}
	}
}

func erasureLeavesNoText(w trio) {
	owner := newAccount(w.one, "marker-name")
	in, other := newSpace(w.one, "marker-handle", owner), newSpace(w.one, "bystander", admin.AccountID)
	newLink(w.one, in, "doomed")
	w.later()
	// Both lose their names, so that conflicts hold them.
	second := newAccount(w.two, "marker-name")
	newSpace(w.two, "marker-handle", second)
	w.heal()

	check(w, w.one.Erasure.DeleteAccount(ctx, admin, owner))
	check(w, w.one.Erasure.DeleteAccount(ctx, admin, second))
	check(w, mergetest.Heal(ctx, w.one))
	w.later()
	editLink(w.two, "doomed", link.Fields{Title: optional.Of("marker title")})
	newLink(w.two, in, "late")
	editLink(w.two, "late", link.Fields{URL: optional.Of("https://example.com/marker")})
	newSpace(w.two, "marker-late", owner)
	must(w.two.Spaces.SetMember(ctx, admin, other, owner, access.Editor))
	must(w.two.Accounts.Attach(ctx, admin, owner, account.Login{Provider: "idp", Subject: "marker"}))
	proveDomain(w.two, domain.Address{Host: "late.example.com", Space: in}, "marker")
	write(w.two, func(tx *store.Tx) { tx.PutWebhook(newWebhook(1001, in.ID, "https://example.com/marker")) })

	if left := w.agree().Where("members", "id", owner); len(left) > 0 {
		w.Errorf("the deleted account is still in %v", left)
	}
	w.lacks("marker")
}
