package transfer

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/text"
)

// shownURL is how much of a destination a report quotes.
const shownURL = 300

// tally stores parcels, and tells what became of their rows.
type tally struct {
	Summary
	*Import
	report func(spool.Row) error
	// ledger has the ID of each code's link, and a hash of its destination. It is nil if nothing would ask for them.
	ledger spool.Ledger
	seed   maphash.Seed
	// history is nil if the source has no click log.
	history *stats.History
	// generated counts the added links that had no code.
	generated int64
}

func (m *Import) newTally(ctx context.Context, report func(spool.Row) error) (t *tally, err error) {
	t = &tally{Summary: Summary{Format: m.source.Format()}, Import: m, report: report, seed: maphash.MakeSeed()}
	if m.source.HasClicks() {
		if t.history, err = m.service.Stats.BeginHistory(ctx, m.turn.Path, m.rehearsing); err != nil {
			return nil, err
		}
	}
	if m.source.HasClicks() || m.rehearsing {
		t.ledger = m.service.NewLedger(m.turn.Path)
	}
	return t, nil
}

func (t *tally) close() {
	if t.ledger != nil {
		t.ledger.Close()
	}
	if t.history != nil {
		t.history.Close()
	}
}

func (t *tally) finish(ctx context.Context) (err error) {
	if t.generated > 0 && t.Format != "urls" {
		t.Notes = append(t.Notes, fmt.Sprintf("Rows without a code get a generated one, and there are %d.", t.generated))
	}
	if t.history != nil {
		t.Clicks, t.KnownClicks, err = t.history.Finish(ctx)
	}
	return err
}

func (t *tally) store(ctx context.Context, p *parcel) error {
	var landings []link.Landing
	if len(p.arrivals) > 0 {
		var err error
		if landings, err = t.links.Land(ctx, p.batch); err != nil {
			return err
		}
	}
	next := 0
	for i := range p.rows {
		r := &p.rows[i]
		var err error
		if r.refusal != nil {
			err = t.refuse(r, r.refusal)
		} else if err = t.remember(&p.arrivals[next], &landings[next]); err == nil {
			err = t.count(r, &p.arrivals[next], &landings[next])
			next++
		}
		if err != nil {
			return err
		}
	}
	for _, c := range p.clicks {
		if err := t.addClick(c); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func keyOf(domainID int64, code string) string {
	return strconv.FormatInt(domainID, 10) + "/" + norm.NFC.String(code)
}

// remember also corrects a rehearsal, which does not see the links that its earlier parcels would have added.
func (t *tally) remember(a *link.Arrival, landing *link.Landing) error {
	if t.ledger == nil || landing.Fate == link.FateRefused {
		return nil
	}
	key := keyOf(a.Home.ID, a.Code.Value)
	if !a.Code.Given {
		key = fmt.Sprintf("%d %q %q %q %q %d", a.Home.ID, landing.SourceURL, a.Title.Value, a.Tags.Value, a.ExternalID.Value, a.CreatedAt.UnixMicro())
	}
	leadsTo := int64(maphash.String(t.seed, destination.Canonical(landing.SourceURL)))
	earlier, repeated, err := t.ledger.Get(key)
	switch {
	case err != nil:
		return err
	case !repeated:
		return t.ledger.Put(key, [2]int64{landing.ID, leadsTo})
	case earlier[1] != leadsTo && landing.Fate != link.FateExisting:
		*landing = link.Landing{Refusal: link.Clash(landing.Code, "")}
	case landing.Fate == link.FateAdded && !t.request.Verify:
		*landing = link.Landing{Fate: link.FateExisting, VisitsHere: a.Visits}
	}
	return nil
}

func (t *tally) addClick(c placedClick) error {
	found, known, err := t.ledger.Get(keyOf(c.domainID, c.Code))
	if !known {
		t.UnmatchedClicks++
		return err
	}
	if err = t.history.Add(found[0], t.links.SpaceID, c.domainID, c.Click); fault.Is(err, fault.Invalid) {
		return t.refuse(&row{line: c.line, address: c.Address}, err)
	}
	return err
}

func (t *tally) count(r *row, a *link.Arrival, landing *link.Landing) error {
	if landing.Fate == link.FateRefused {
		return t.refuse(r, landing.Refusal)
	}
	if t.request.Verify {
		return t.compare(r, a, landing)
	}
	t.Visits += landing.VisitsAdded
	notes := landing.Notes
	switch landing.Fate {
	case link.FateChanged:
		t.Changed++
		return t.tell(r, spool.Changed, "destination_changed", leadsElsewhere(landing)+"; it is left as it is")
	case link.FateAdded:
		if t.Added++; !a.Code.Given {
			t.generated++
		}
		if notes = slices.Concat(notes, r.losses); r.withheld != "" {
			t.Paused++
			return t.tell(r, spool.Noted, "paused", strings.Join(slices.Insert(notes, 0, "it comes in paused, since "+r.withheld), "; "))
		}
	default:
		if t.Existing++; len(landing.Regained) > 0 {
			notes = append(notes, "it gets the other codes that it lacked: "+sheet.List(landing.Regained))
		}
	}
	if len(notes) == 0 {
		return nil
	}
	return t.tell(r, spool.Noted, "not_as_at_source", strings.Join(notes, "; "))
}

func (t *tally) compare(r *row, a *link.Arrival, landing *link.Landing) error {
	switch {
	case landing.Fate == link.FateAdded:
		t.Missing++
		return t.tell(r, spool.Missing, "link_missing", "there is no such link here; at the source it leads to "+text.Shorten(landing.SourceURL, shownURL))
	case landing.Fate == link.FateChanged:
		t.Different++
		return t.tell(r, spool.Different, "destination_changed", leadsElsewhere(landing))
	case len(landing.Regained)+len(landing.Lost) > 0:
		t.Different++
		return t.tell(r, spool.Different, "alias_missing", "these other codes do not lead to it here: "+sheet.List(slices.Concat(landing.Regained, landing.Lost)))
	case a.Counted && landing.VisitsHere != a.Visits:
		t.Different++
		return t.tell(r, spool.Different, "count_differs", fmt.Sprintf("the source counts %d visits, and %d are here", a.Visits, landing.VisitsHere))
	}
	t.Existing++
	return nil
}

func leadsElsewhere(landing *link.Landing) string {
	return fmt.Sprintf("it leads to %s here, and to %s at the source", text.Shorten(landing.URL, shownURL), text.Shorten(landing.SourceURL, shownURL))
}

func (t *tally) refuse(r *row, cause error) error {
	refusal := fault.From(cause)
	if t.request.Verify && refusal.Code == "code_taken" {
		t.Different++
		return t.tell(r, spool.Different, refusal.Code, refusal.Detail)
	}
	t.Refused++
	return t.tell(r, spool.Refused, refusal.Code, refusal.Detail)
}

func (t *tally) tell(r *row, outcome spool.Outcome, code, detail string) error {
	subject := r.address.Code
	if r.address.Host != "" {
		subject = r.address.Host + "/" + subject
	}
	return t.report(spool.Row{Line: r.line, Outcome: outcome, Subject: text.Shorten(subject, shownURL), Code: code, Detail: detail})
}
