package merge_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/store"
)

func TestUpkeep(t *testing.T) {
	inRegions(t, aLongLogComesInPages, damagedRowsAreMended, sequencesAreDealt, aWildClockIsParked, whatCannotBeAppliedIsParked)
}

func TestRetiring(t *testing.T) { inRegions(t, aRetiredRegionIsNotAwaited) }

var firstSpace = access.SpaceRef{ID: space.FirstID}

func aLongLogComesInPages(w trio) {
	drafts := make([]link.Draft, 300)
	for i := range drafts {
		drafts[i].URL = optional.Of(fmt.Sprint("https://example.com/", i))
	}
	must(w.two.Links.CreateMany(ctx, admin, drafts))
	first := must(w.two.Replica.Read(ctx, must(w.one.Peer(ctx, 2)).Cursor))
	second := must(w.two.Replica.Read(ctx, first.Through))
	if first.Report != nil || second.Report == nil || !must(w.one.Receive(ctx, &second)).Gap || !must(w.one.Receive(ctx, &first)).More {
		w.Errorf("the pages have %d and %d records, and the reports %v and %v", len(first.Records), len(second.Records), first.Report, second.Report)
	}
	w.equal("the number of links", fmt.Sprint(len(w.agree()["links"])), "300")
}

func damagedRowsAreMended(w trio) {
	in := newSpace(w.two, "damaged", admin.AccountID)
	l := newLink(w.two, in, "damaged")
	w.heal()
	check(w, w.one.Store.WriteRegion(ctx, func(tx merge.Tx) error {
		row := tx.Table("links").Get(fmt.Sprint(l.ID))
		row["url"] = "https://example.com/wrong"
		tx.Table("links").Put(fmt.Sprint(l.ID), row)
		tx.RemoveMember(in.ID, admin.AccountID)
		return nil
	}))
	for _, mend := range []bool{false, true} {
		w.equal(fmt.Sprint("the rows found with mend ", mend), fmt.Sprint(must(w.one.Summary(ctx, mend)).Mended), "2")
	}
	w.equal("the URL", w.agree().Find("links", "id", l.ID)["url"], l.URL)
}

func sequencesAreDealt(w trio) {
	const nearEnd = sequence.MaxID - 20_000
	must(w.one.Sequences.Create(ctx, admin, sequence.Draft{Name: "huge", Step: optional.Of[int64](1_000_000_000)}))
	must(w.one.Sequences.Create(ctx, admin, sequence.Draft{Name: "ending", Start: optional.Of[int64](nearEnd)}))
	w.heal()
	for _, r := range w.all() {
		ids := must(r.Sequences.Next(ctx, admin, "huge", 2500))
		write(r, func(tx *store.Tx) { ids = append(ids, sequence.NextIn(tx, "rare")) })
		last := must(r.Sequences.Next(ctx, admin, "ending", 1000))
		if _, err := r.Sequences.Next(ctx, admin, "ending", 1001); last[0] < nearEnd || last[999] > sequence.MaxID {
			w.Errorf("region %d has drawn from %d to %d", r.ID, last[0], last[999])
		} else {
			w.refused(err, "sequence_exhausted")
		}
		if at := slices.IndexFunc(append(ids, last...), func(id int64) bool { return region.SeatOf(id) != r.ID }); at >= 0 {
			w.Errorf("region %d has drawn another's ID, at %d", r.ID, at)
		}
	}
	write(w.two, func(tx *store.Tx) { sequence.Move(tx, "huge", 1<<40, 0) })
	w.agree()
	if id := must(w.one.Sequences.Next(ctx, admin, "huge", 1))[0]; id < 1<<40 || region.SeatOf(id) != 1 {
		w.Errorf("region 1 has drawn %d after region 2 moved the sequence", id)
	}
}

func (w trio) parked(want ...region.Reason) {
	w.Helper()
	var reasons []region.Reason
	for _, p := range must(w.one.Store.ParkedAfter(ctx, "", 100)) {
		reasons = append(reasons, p.Reason)
	}
	if slices.Sort(reasons); !slices.Equal(reasons, want) {
		w.Errorf("region 1 has parked %v, want %v", reasons, want)
	}
}

func aWildClockIsParked(w trio) {
	for _, trust := range []bool{false, true} {
		code := fmt.Sprint("wild-", trust)
		w.two.Clock.Add(time.Hour.Microseconds())
		l := newLink(w.two, firstSpace, code)
		w.hear(w.one, w.two)
		w.hear(w.two, w.one)
		w.parked(region.WildClock)
		if linkAt(w.one, code).ID != 0 || must(w.one.Replica.Unpark(ctx, false)) != 0 || !provisional(w.two, merge.HeldCode(l.DomainID, code, l.ID)) {
			w.Error("a write from the future has been applied, or taken for seen")
		}
		if !trust {
			w.one.Clock.Store(w.two.Clock.Load())
		}
		if must(w.one.Replica.Unpark(ctx, trust)) != 1 || linkAt(w.one, code).ID != l.ID {
			w.Errorf("it stays parked, with trust %t", trust)
		}
		w.one.Clock.Store(w.two.Clock.Load())
		w.later()
		w.agree()
		w.parked()
	}
}

func whatCannotBeAppliedIsParked(w trio) {
	l := newLink(w.two, firstSpace, "beside")
	message := must(w.two.Replica.Read(ctx, must(w.one.Peer(ctx, 2)).Cursor))
	field := region.Field{Stamp: region.Stamp{Clock: message.Through, Region: 2}, Value: "no number"}
	message.Records = append([]region.Record{
		{Ref: region.Ref{Kind: "hologram", Key: "1"}, Fields: map[string]region.Field{"size": field}},
		{Ref: region.Ref{Kind: "share", Key: "broken"}, Fields: map[string]region.Field{"space_id": field}},
	}, message.Records...)
	newer := fmt.Appendf(nil, `{"version":2,"region":2,"token":%q,"after":%d,"through":%d,"records":{"in":"a new shape"}}`,
		message.Token, message.Through, message.Through+1)
	for range 2 {
		must(w.one.Receive(ctx, &message))
		if receipt := must(w.one.Replica.Receive(ctx, newer, 0)); receipt.Gap || receipt.Cursor != message.Through+1 {
			w.Errorf("the stream has stopped at %+v", receipt)
		}
	}
	w.later()
	after := newLink(w.two, firstSpace, "behind")
	w.heal()
	if must(w.one.Replica.Unpark(ctx, true)) != 0 || linkAt(w.one, "beside").ID != l.ID || linkAt(w.one, "behind").ID != after.ID {
		w.Error("they have been dropped, or have held up other records")
	}
	w.parked(region.Failed, region.NewerVersion, region.NewerVersion)
	if !provisional(w.two, merge.HeldCode(after.DomainID, after.Code, after.ID)) {
		w.Error("a region with parked messages has said that it has heard all")
	}
}

func aRetiredRegionIsNotAwaited(w trio) {
	check(w, w.three.Replica.SetHome(ctx, name.Usernames.ID, true, 0))
	w.heal()
	in, winner := newSpace(w.two, "waiting", admin.AccountID), newLink(w.three, firstSpace, "beaten")
	drawn, _, err := w.three.Links.Create(ctx, admin, link.Draft{Fields: link.Fields{URL: optional.Of("https://example.com/")}, Space: firstSpace})
	check(w, err)
	w.later()
	beaten := merge.HeldCode(winner.DomainID, "beaten", newLink(w.two, firstSpace, "beaten").ID)
	loser := newSpace(w.three, "waiting", admin.AccountID)
	w.hear(w.one, w.three)
	w.hear(w.one, w.two)
	w.hear(w.two, w.one)
	if !provisional(w.two, handleIn(w.two, in)) {
		w.Error("a handle is settled that region 3 has not seen")
	}
	unheard := newLink(w.three, firstSpace, "unheard")
	w.refused(w.one.Replica.Retire(ctx, 1, 0), "own_region")
	check(w, w.one.Replica.Retire(ctx, 3, 0))
	w.hear(w.two, w.one)
	check(w, w.two.Replica.PassOn(ctx))
	if !provisional(w.two, handleIn(w.two, in)) || !provisional(w.two, beaten) {
		w.Error("a name is settled before region 1 has passed on what only it has heard")
	}
	check(w, w.one.Replica.PassOn(ctx))
	w.hear(w.two, w.one)
	if provisional(w.two, handleIn(w.two, in)) {
		w.Error("region 2 still waits for region 3")
	}
	if !provisional(w.two, beaten) || linkAt(w.two, "beaten").ID != winner.ID || linkAt(w.two, drawn.Code).ID != drawn.ID {
		w.Error("region 2 has not got the retired region's last links")
	}
	if _, err := w.two.Hear(ctx, w.three); !errors.Is(err, merge.ErrStranger) {
		w.Errorf("hearing a retired region gives %v", err)
	}
	// Region 1 is the home now, and answers for what region 3 had granted.
	newAccount(w.one, "inherited")
	w.hear(w.one, w.two)
	w.hear(w.two, w.one)
	w.hear(w.one, w.two)
	if found := tablesOf(w.one).Differences(tablesOf(w.two)); len(found) > 0 {
		w.Errorf("the regions that stay differ in %v", found)
	}
	w.told(tablesOf(w.two), region.OverHandle, loser.ID)

	w.hear(w.three, w.one)
	w.hear(w.three, w.two)
	if !provisional(w.three, merge.HeldCode(unheard.DomainID, unheard.Code, unheard.ID)) {
		w.Error("the retired region calls a code settled that no other has")
	}
	w.refused(w.three.Replica.CheckActive(ctx), "region_retired")
	_, err = register(w.three, "too-late", admin.AccountID)
	w.refused(err, "region_retired")
	_, err = w.one.Replica.Admit(ctx, 3, "another database")
	w.refused(err, "region_taken")
}

func TestACopyOutlastsItsSource(t *testing.T) {
	inRegions(t, func(w trio) {
		l, newcomer := newLink(w.one, firstSpace, "copied"), mergetest.Open(w.T, 4, "")
		newcomer.Clock.Store(w.one.Clock.Load())
		check(w, newcomer.Apply(ctx, w.one))
		w.heal()
		check(w, w.two.Replica.Retire(ctx, 1, 0))
		w.hear(newcomer, w.two)
		check(w, newcomer.Replica.CopyAnew(ctx))
		if progress := merge.CopyOf(new(must(newcomer.Store.RegionState(ctx)))); progress.From != 2 {
			w.Fatalf("the copy is at %+v", progress)
		}
		for done := false; !done; {
			done = must(newcomer.CopyPage(ctx, w.two))
		}
		w.hear(newcomer, w.two)
		w.hear(newcomer, w.three)
		if awaited := must(newcomer.Replica.Finish(ctx)); len(awaited) > 0 || linkAt(newcomer, "copied").ID != l.ID {
			w.Errorf("the newcomer waits for %v, or lacks a link", awaited)
		}
	})
}
