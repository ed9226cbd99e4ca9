package link

import (
	"slices"

	"github.com/jaunt/jaunt/internal/quota"
)

type MergeTx interface {
	Tx
	QuotaCounting() quota.Counting
}

// PutMerged stores a link as the regions' writes have left it. An edit enters this region's history, without an actor.
func PutMerged(tx MergeTx, l Link) {
	before, found := tx.Link(l.ID)
	was, is := found && before.DeletedAt.IsZero(), l.DeletedAt.IsZero()
	if found {
		l.forgetDeadIfGone()
		if changed := l.changedSince(before); len(changed) > 0 && !l.IsErased() {
			remember(tx, &before, &l, 0, changed)
		}
		tx.ReplaceLink(l)
	} else {
		tx.AddLink(l, l.Digest())
	}
	switch {
	case was == is || !tx.QuotaCounting().Begun:
	case !found:
		quota.CountMerged(tx, l.firstShare(), 1)
	case is:
		quota.CountMerged(tx, l.share(), 1)
	default:
		quota.CountMerged(tx, l.share(), -1)
	}
}

func (l *Link) changedSince(before Link) []string {
	fields, code, deleted := l.fields(), before.Code, !before.DeletedAt.IsZero()
	// Only a campaign can be refused, and these fields have that in their URL.
	changed, _ := fields.applyTo(&before)
	if l.Flags.Has(TitleFound) {
		changed = slices.DeleteFunc(changed, func(field string) bool { return field == "title" })
	}
	if l.Code != code {
		changed = append(changed, "code")
	}
	if l.DeletedAt.IsZero() == deleted {
		changed = append(changed, "status")
	}
	return changed
}
