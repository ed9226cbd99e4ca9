package link

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// Fate is what became of an arrival.
type Fate int

const (
	FateRefused Fate = iota
	FateAdded
	// FateExisting is a link that was there, with the same destination.
	FateExisting
	// FateChanged is a link that an earlier import brought, and that now leads elsewhere here than at its source.
	FateChanged
)

// Landing is the answer to one arrival.
type Landing struct {
	Fate Fate
	// Refusal is the cause of FateRefused.
	Refusal error
	// ID, Code and URL are those of the link here. SourceURL is the arrival's, as it would be stored.
	ID                   int64
	Code, URL, SourceURL string
	// Notes say in what the link here differs from the arrival.
	Notes []string
	// VisitsAdded is what its counter gained. VisitsHere is what stood against the arrival's visits before that.
	VisitsAdded, VisitsHere int64

	// Regained are the other codes that a link which was there has been given, and Lost those that it cannot have.
	Regained, Lost []string

	imported bool
}

var (
	errRehearsed            = errors.New("the import was a rehearsal")
	errTooManyAliases error = fault.Field("code", fmt.Sprintf("a link has at most %d", maxAliases))
)

// Land stores the batch in one transaction. It never changes a link that is there, but for its counts.
func (m *Importer) Land(ctx context.Context, b *Batch) ([]Landing, error) {
	landings := make([]Landing, len(b.plans))
	err := errCodeHeld
	for errors.Is(err, errCodeHeld) {
		if err = m.number(ctx, b.plans); err == nil {
			err = m.s.Store.WriteLinks(ctx, func(p Prefetch) { m.prefetch(p, b) }, func(tx Tx) error { return m.landAll(tx, b, landings) })
		}
	}
	if err != nil && !errors.Is(err, errRehearsed) {
		return nil, err
	}
	m.adjustPace()
	span := [2]int64{ImaginedIDs, 0}
	for i := range landings {
		if id := landings[i].ID; landings[i].Fate == FateAdded {
			span = [2]int64{min(span[0], id), max(span[1], id)}
		}
	}
	if span[1] != 0 && !m.mode.Rehearse {
		m.added = append(m.added, span)
	}
	return landings, m.raiseCounts(ctx, b.arrivals, landings)
}

func (m *Importer) number(ctx context.Context, plans []plan) error {
	if !m.mode.Rehearse {
		return m.s.numberDecently(ctx, plans)
	}
	for i := range plans {
		m.imagined++
		plans[i].link.ID = ImaginedIDs + m.imagined
	}
	return nil
}

func (m *Importer) prefetch(store Prefetch, b *Batch) {
	store.ExpectLinks(len(b.plans))
	m.s.Quotas.WantLink(store, m.share(b).firstShare())
	for i := range b.plans {
		switch p := &b.plans[i]; {
		case p.refusal != nil:
		case p.custom && len(m.added) > 0 && !m.metClaim:
			store.ExpectFree(p.link.DomainID, p.link.Code)
		case p.custom:
			store.WantClaim(p.link.DomainID, p.link.Code)
		default:
			store.WantReusable(p.once)
		}
	}
}

// share stands for any link of the batch before the quotas, which count it on the day when it comes in.
func (m *Importer) share(b *Batch) *Link {
	return &Link{SpaceID: m.SpaceID, Creator: m.creator, CreatedAt: b.madeAt}
}

func (m *Importer) landAll(tx Tx, b *Batch, landings []Landing) error {
	wantMade(tx, b.plans)
	for i := range b.plans {
		if p := &b.plans[i]; p.refusal == nil && p.custom {
			if claim, taken := tx.Claim(p.link.DomainID, p.link.Code); taken {
				tx.WantLink(claim.LinkID)
				m.metClaim = true
			}
		}
	}
	var counts []click.Imported
	for i := range b.plans {
		a, p, landing := &b.arrivals[i], &b.plans[i], &landings[i]
		*landing = Landing{Refusal: p.refusal, Code: p.link.Code, SourceURL: p.link.URL}
		if p.refusal != nil || m.findExisting(tx, b, i, landing) {
			continue
		}
		if landing.Refusal = b.objections[i]; landing.Refusal == nil {
			landing.Refusal = m.add(tx, b, i, landing)
		}
		if errors.Is(landing.Refusal, errCodeHeld) {
			return errCodeHeld
		}
		if landing.Fate == FateAdded && a.Visits > 0 {
			counts, landing.VisitsAdded = append(counts, m.counts(a, landing.ID)), a.Visits
		}
	}
	if tx.AddImported(counts); m.mode.Rehearse {
		return errRehearsed
	}
	return nil
}

// findExisting reports whether a link of the space stands where the arrival would, and fills in the landing if so.
func (m *Importer) findExisting(tx Tx, b *Batch, i int, landing *Landing) bool {
	a, p := &b.arrivals[i], &b.plans[i]
	here, found := madeOnce(tx, p)
	if p.custom {
		if claim, taken := tx.Claim(p.link.DomainID, p.link.Code); taken && claim.SpaceID == m.SpaceID {
			here, _ = tx.Link(claim.LinkID)
			if found = here.DeletedAt.IsZero(); !found {
				landing.Notes = []string{"it takes the code of a link that was deleted here"}
			}
		}
	}
	if !found {
		return false
	}
	landing.imported = here.Flags.Has(Imported)
	// Two sources may hold one code, so only a date or an edit shows that this is still the same link.
	same := !p.custom || landing.imported && (here.CreatedAt.Equal(a.CreatedAt) || here.Details.Revision > 0) && !m.hasAdded(b, here.ID)
	switch {
	case here.URL == p.link.URL || destination.Canonical(here.URL) == destination.Canonical(p.link.URL):
		landing.Fate = FateExisting
	case same:
		landing.Fate = FateChanged
	default:
		landing.Refusal = Clash(p.link.Code, here.URL)
		return true
	}
	if a.Paused.Value && m.s.statusOf(&here, b.madeAt).Redirects() && !here.Guarded() && here.Restraint() == Unrestrained {
		landing.Notes = []string{"it is not open to everyone at its source, but it is here"}
	}
	if had := len(here.Details.Aliases); landing.Fate == FateExisting && b.objections[i] == nil {
		tookOver := m.claimAliases(tx, p, &here, landing)
		if landing.Regained = here.Details.Aliases[had:]; len(landing.Regained) > 0 {
			tx.ReplaceLink(here)
			tx.Record(here.change(change.LinkEdited, m.creator, []string{"aliases"}))
		}
		if tookOver {
			tx.QueueForReview(&here, CauseEdited, m.creator)
		}
	}
	landing.ID, landing.Code, landing.URL = here.ID, here.Code, here.URL
	return true
}

// Clash refuses a code that the space has for another destination, which may be unknown.
func Clash(code, url string) error {
	const shown = 200
	detail := fmt.Sprintf("the code %q is taken by a link that leads elsewhere", text.Excerpt(code))
	if url != "" {
		detail += ", to " + text.Shorten(url, shown)
	}
	return fault.New(fault.Conflict, "code_taken", detail).On("code")
}

func (m *Importer) hasAdded(b *Batch, id int64) bool {
	for i := range b.plans {
		if b.plans[i].link.ID == id {
			return true
		}
	}
	return slices.ContainsFunc(m.added, func(span [2]int64) bool { return span[0] <= id && id <= span[1] })
}

func (m *Importer) add(tx Tx, b *Batch, i int, landing *Landing) error {
	s, p, share := m.s, &b.plans[i], m.share(b).firstShare()
	l := p.link
	l.Details.Aliases = nil
	if err := s.Quotas.CheckLink(tx, share); err != nil {
		return err
	}
	var tookOver bool
	var err error
	if p.custom || !m.mode.Rehearse {
		if tookOver, err = s.claimCode(tx, p, &l); err != nil {
			return err
		}
	}
	landing.Notes = append(landing.Notes, b.notes[i]...)
	tookOver = m.claimAliases(tx, p, &l, landing) || tookOver
	s.admit(tx, p, &l, share, tookOver)
	if spent := b.arrivals[i].ClicksSpent; spent > 0 && l.Behaviour().MaxClicks > 0 {
		tx.PutSpent(l.ID, spent)
	}
	landing.Fate, landing.ID, landing.Code, landing.URL = FateAdded, l.ID, l.Code, l.URL
	return nil
}

// claimAliases gives l those of the plan's aliases that it lacks. It reports whether l needs review for one.
func (m *Importer) claimAliases(tx Tx, p *plan, l *Link, landing *Landing) (tookOver bool) {
	for _, alias := range p.link.Details.Aliases {
		if slices.Contains(l.codes(), alias) {
			continue
		}
		under, took, err := *l, false, errTooManyAliases
		if under.Code = alias; len(l.Details.Aliases) < maxAliases {
			took, err = m.s.claimCode(tx, &plan{custom: true, by: p.by, leadsAway: p.leadsAway && l.ID == p.link.ID}, &under)
		}
		if err != nil {
			landing.Notes, landing.Lost = append(landing.Notes, lostAlias(alias, err)), append(landing.Lost, alias)
			continue
		}
		l.Details.Aliases, l.Flags, tookOver = append(slices.Clip(l.Details.Aliases), alias), under.Flags, tookOver || took
	}
	return tookOver
}

func (m *Importer) counts(a *Arrival, linkID int64) click.Imported {
	counts := click.Imported{LinkID: linkID, SpaceID: m.SpaceID, Visits: a.Visits, Bots: min(max(a.Bots, 0), a.Visits)}
	if storable(a.LastClickAt) {
		counts.LastAt = a.LastClickAt
	}
	return counts
}

// raiseCounts gives the links that were there the visits that their source has counted since.
func (m *Importer) raiseCounts(ctx context.Context, arrivals []Arrival, landings []Landing) error {
	var ids []int64
	compared := func(i int) bool { return arrivals[i].Counted && landings[i].Fate >= FateExisting }
	for i := range landings {
		if compared(i) {
			ids = append(ids, landings[i].ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	brought, err := m.s.Store.ImportedCounts(ctx, ids)
	var totals map[int64]click.Count
	if err == nil && m.mode.MayBeOwn {
		totals, err = m.s.Counters.Counts(ctx, ids)
	}
	if err != nil {
		return err
	}
	var raised []click.Imported
	for i := range landings {
		a, landing := &arrivals[i], &landings[i]
		if !compared(i) {
			continue
		}
		before := brought[landing.ID]
		if landing.VisitsHere = before.Visits; m.mode.MayBeOwn {
			landing.VisitsHere = min(a.Visits, totals[landing.ID].Clicks+totals[landing.ID].Bots)
		}
		if a.Visits > max(landing.VisitsHere, before.Visits) && (landing.imported || !m.mode.MayBeOwn) {
			brought[landing.ID] = before.Raised(m.counts(a, landing.ID))
			raised, landing.VisitsAdded = append(raised, brought[landing.ID]), a.Visits-before.Visits
		}
	}
	if len(raised) == 0 || m.mode.Rehearse {
		return nil
	}
	return m.s.Store.WriteLinks(ctx, func(p Prefetch) {
		for _, counts := range raised {
			p.WantImported(counts.LinkID)
		}
	}, func(tx Tx) error {
		tx.RaiseImported(raised)
		return nil
	})
}
