package merge_test

import (
	"context"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/space"
)

func TestHomes(t *testing.T) {
	inRegions(t, aNewHomeVouchesForNothing, aHomeRefusesInsteadOfRenaming, aGrantOutlastsAStaleHolder, anUnusedGrantLapses,
		aGrantLapsesUnderAClockThatIsAhead, onlyTheHomeLetsGo)
}

func (w trio) refused(err error, code string) {
	w.Helper()
	if err == nil || fault.From(err).Code != code {
		w.Errorf("got %v, want %s", err, code)
	}
}

func (w trio) askHome(reachable bool) {
	for _, r := range w.all() {
		r.Store.AskHomesWith(func(ctx context.Context, need *merge.NeedsGrant, try int) (merge.Permits, error) {
			if !reachable {
				return nil, merge.HomeUnreachable(need.Home, nil)
			}
			return r.Ask(ctx, w.all()[need.Home-1], need, try)
		})
	}
}

func aNewHomeVouchesForNothing(w trio) {
	w.askHome(true)
	newSpace(w.three, "early", admin.AccountID)
	w.later()
	check(w, w.one.Replica.SetHome(ctx, name.Handles.ID, true, 0))
	w.hear(w.two, w.one)
	granted := newSpace(w.two, "early", admin.AccountID)
	// The home learns that all know of it, and says so, before region 2 has heard of the earlier claim.
	w.hear(w.three, w.one)
	w.hear(w.one, w.three)
	w.hear(w.one, w.two)
	w.hear(w.two, w.one)
	if !provisional(w.two, handleIn(w.two, granted)) {
		w.Error("a handle that is about to be lost is not provisional")
	}
	w.agree()
}

func aHomeRefusesInsteadOfRenaming(w trio) {
	w.askHome(false)
	_, err := register(w.two, "homed", admin.AccountID)
	w.refused(err, "home_unreachable")

	w.askHome(true)
	if granted := newSpace(w.two, "homed", admin.AccountID); provisional(w.two, handleIn(w.two, granted)) {
		w.Error("a granted handle is provisional")
	}
	for _, r := range w.all() {
		if _, err := register(r, "homed", admin.AccountID); err == nil {
			w.Errorf("region %d has given a reserved handle", r.ID)
		}
	}
	w.hear(w.one, w.two)
	_, err = register(w.three, "homed", admin.AccountID)
	w.refused(err, "handle_taken")
	if grants := must(w.one.Store.Grants(ctx)); len(grants) > 0 {
		w.Errorf("the claim has arrived, and %v stay", grants)
	}
	w.agree()
}

func aGrantOutlastsAStaleHolder(w trio) {
	former := newSpace(w.three, "passed-on", admin.AccountID)
	stale := must(w.three.Replica.Read(ctx, must(w.two.Peer(ctx, 3)).Cursor))
	must(w.three.Spaces.Edit(ctx, admin, former, space.Fields{Handle: optional.Of("moved-on")}))
	for range 10 {
		w.later()
	}
	w.hear(w.one, w.three)
	granted := newSpace(w.two, "passed-on", admin.AccountID)
	must(w.two.Receive(ctx, &stale))
	w.equal("the granted handle", w.agree().Find("spaces", "id", granted.ID)["handle"], "passed-on")
}

func anUnusedGrantLapses(w trio) {
	w.two.Store.AskHomesWith(func(ctx context.Context, need *merge.NeedsGrant, _ int) (merge.Permits, error) {
		must(w.one.Replica.Grant(ctx, w.two.ID, need.Claims))
		return nil, merge.HomeUnreachable(need.Home, nil)
	})
	_, err := register(w.two, "unused", admin.AccountID)
	w.refused(err, "home_unreachable")
	for range 10 {
		w.later()
	}
	// However long it has been, the home cannot know that the claim was not made.
	_, err = register(w.one, "unused", admin.AccountID)
	w.refused(err, "home_unreachable")
	w.hear(w.one, w.two)
	check(w, w.one.Replica.DropLapsedGrants(ctx))
	w.equal("the handle", must(w.one.Spaces.Get(ctx, admin, newSpace(w.one, "unused", admin.AccountID))).Handle, "unused")
	if grants := must(w.one.Store.Grants(ctx)); len(grants) > 0 {
		w.Errorf("%v stay", grants)
	}
}

func aGrantLapsesUnderAClockThatIsAhead(w trio) {
	w.two.Clock.Add(time.Hour.Microseconds())
	newLink(w.two, firstSpace, "ahead")
	w.later()
	for _, r := range []*mergetest.Region{w.one, w.three} {
		w.hear(r, w.two)
		must(r.Replica.Unpark(ctx, true))
	}
	_, err := register(w.two, "stuck", admin.AccountID)
	w.refused(err, "home_unreachable")
	check(w, w.one.Replica.DropLapsedGrants(ctx))
	w.heal()
	newSpace(w.one, "stuck", admin.AccountID)

	newcomer := mergetest.Open(w.T, 4, "")
	newcomer.Clock.Store(w.one.Clock.Load())
	check(w, newcomer.Apply(ctx, w.one))
	check(w, w.one.Replica.Retire(ctx, 4, 0))
	w.heal()
	for _, r := range w.all() {
		check(w, r.Replica.PassOn(ctx))
	}
	w.agree()
}

func onlyTheHomeLetsGo(w trio) {
	w.refused(w.two.Replica.SetHome(ctx, name.Handles.ID, false, 0), "home_unreachable")
	w.refused(w.two.Replica.SetHome(ctx, name.Handles.ID, true, 0), "home_unreachable")

	// The granted claim is made last, after another region has heard that there is no home any more.
	w.one.Clock.Add(2 * time.Hour.Microseconds())
	w.later()
	w.heal()
	w.three.Store.AskHomesWith(func(ctx context.Context, need *merge.NeedsGrant, try int) (merge.Permits, error) {
		permits, err := w.three.Ask(ctx, w.one, need, try)
		check(w, w.one.Replica.SetHome(ctx, name.Handles.ID, false, 0))
		w.hear(w.two, w.one)
		newSpace(w.two, "promised", admin.AccountID)
		w.later()
		return permits, err
	})
	granted := newSpace(w.three, "promised", admin.AccountID)
	w.equal("the granted handle", w.agree().Find("spaces", "id", granted.ID)["handle"], "promised")
}
