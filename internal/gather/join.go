package gather

import (
	"slices"

	"github.com/jaunt/jaunt/internal/click"
)

// progress is how far a journal has been gathered: to a position, before which it has so many clicks.
type progress struct{ to, clicks uint64 }

// join makes one parcel of each journal's, without the clicks that came before, and moves the journals' progress.
// It also counts the clicks that should have come in between.
func join(parcels []*parcel, journals map[string]progress) (joined []*parcel, missing int64) {
	open := map[string]*parcel{}
	for _, p := range parcels {
		had := journals[p.Journal]
		if p.To <= had.to {
			continue
		}
		// A kill can leave the count one batch behind, so only the positions say whether anything is missing.
		if p.From > had.to && p.Earlier > had.clicks {
			missing += int64(p.Earlier - had.clicks)
		}
		journals[p.Journal] = progress{p.To, p.Earlier + uint64(len(p.Rows))}
		p.Rows = slices.DeleteFunc(p.Rows, func(r click.Row) bool { return r.Offset < had.to })
		if into := open[p.Journal]; into != nil && into.warehouse == p.warehouse {
			into.add(p)
		} else {
			open[p.Journal], joined = p, append(joined, p)
		}
	}
	return joined, missing
}

func (p *parcel) add(later *parcel) {
	shift := uint32(len(p.Texts) - 1)
	for _, r := range later.Rows {
		for column, text := range r.Texts {
			if text != 0 {
				r.Texts[column] += shift
			}
		}
		p.Rows = append(p.Rows, r)
	}
	p.To, p.Texts = later.To, append(p.Texts, later.Texts[1:]...)
}
