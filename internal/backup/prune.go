package backup

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

// abandonedAfter is how long an unfinished backup may write nothing, and still be taken for a running one.
const abandonedAfter = 6 * time.Hour

// Prune keeps what it takes to go back to any moment of the period before now, and removes the other backups and what
// interrupted ones have left. While a backup runs it removes nothing.
func (p Place) Prune(ctx context.Context, keep time.Duration, now time.Time) (removed int, err error) {
	all, err := p.entries(ctx)
	if err != nil || slices.ContainsFunc(all, func(e *entry) bool { return e.running(now) }) {
		return 0, err
	}
	needed, err := p.needed(ctx, all.finished(), now.Add(-keep))
	if err != nil || len(needed) == 0 {
		return 0, err
	}
	newest := true
	// The later ones go first, so that a crash leaves none without those that it builds on.
	for _, e := range slices.Backward(all) {
		switch {
		case !needed[e.name]:
			err, removed = p.remove(ctx, e), removed+1
		case newest:
			newest = false
		default:
			err = p.removeSums(ctx, e)
		}
		if err != nil {
			return removed, err
		}
	}
	return removed, nil
}

func (e *entry) running(now time.Time) bool {
	_, begun := e.sizes[startFile]
	return begun && !e.finished() && now.Sub(e.touched) < abandonedAfter
}

func (p Place) needed(ctx context.Context, finished entries, since time.Time) (map[string]bool, error) {
	needed, reached := map[string]bool{}, false
	for _, e := range slices.Backward(finished) {
		old := !e.takenAt.After(since)
		if old && reached {
			continue
		}
		if !needed[e.name] {
			needed[e.name] = true
			m, err := p.manifest(ctx, e.name)
			if isDamage(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			for _, name := range m.Chain {
				needed[name] = true
			}
		}
		reached = reached || old
	}
	return needed, nil
}

func (p Place) remove(ctx context.Context, e *entry) error {
	// The manifest goes first, so that a crash leaves no backup that looks whole.
	names := slices.Concat([]string{manifestFile}, slices.Sorted(maps.Keys(e.sizes)))
	for _, name := range names {
		if err := p.files.Remove(ctx, e.name+"/"+name); err != nil {
			return err
		}
	}
	return nil
}

// removeSums removes what only the next backup needed.
func (p Place) removeSums(ctx context.Context, e *entry) error {
	for name := range e.sizes {
		if strings.HasPrefix(name, sumsStream+"-") {
			if err := p.files.Remove(ctx, e.name+"/"+name); err != nil {
				return err
			}
		}
	}
	return nil
}
