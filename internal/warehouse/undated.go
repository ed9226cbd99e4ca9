package warehouse

import (
	"slices"

	"github.com/jaunt/jaunt/internal/click"
)

// addUndated comes after all other clicks. Of the links that have no others it keeps only those that may reach the
// page, since they can be millions.
func (t *tally) addUndated(g click.Grouping) error {
	var candidates []click.Group
	narrow := func() {
		slices.SortFunc(candidates, byRank)
		candidates = candidates[:min(len(candidates), g.Limit+1)]
	}
	err := g.Undated(func(u click.Undated) {
		t.Clicks, t.Undated = t.Clicks+u.Clicks, t.Undated+u.Clicks
		t.Bots, t.UndatedBots = t.Bots+u.Bots, t.UndatedBots+u.Bots
		alone := click.Group{ID: u.ID, Clicks: u.Clicks, Undated: u.Clicks}
		switch {
		case g.By == "" || u.Clicks == 0:
		case g.By != click.ByLink || t.hasGroup(u.ID):
			place := t.placeOfID(u.ID)
			t.groups[place].Clicks += u.Clicks
			t.groups[place].Undated += u.Clicks
		case g.After == nil || byRank(*g.After, alone) < 0:
			if candidates = append(candidates, alone); len(candidates) > 2*(g.Limit+1) {
				narrow()
			}
		}
	})
	t.groups = append(t.groups, candidates...)
	return err
}

func (t *tally) hasGroup(id int64) bool {
	return t.highPlaces[id] != 0 || id >= 0 && id < int64(len(t.lowPlaces)) && t.lowPlaces[id] != 0
}
