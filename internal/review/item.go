// Package review holds the queue of links that need a moderator, and the verdicts on links, spaces and accounts.
package review

import (
	"maps"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/stamp"
)

// keptReports are the latest that stay whole. Older ones are only counted.
const keptReports = 20

// Item is all that review knows of one link. Its slices and maps are shared, so they are replaced and never changed.
type Item struct {
	LinkID, SpaceID, Creator int64
	Open                     bool
	// OpenedAt is when the link last entered the queue.
	OpenedAt time.Time
	// AskAt is when the outside service is asked next, or zero if it is not.
	AskAt   time.Time
	Details ItemDetails
}

// ItemDetails are stored as JSON.
type ItemDetails struct {
	Causes  []link.Cause     `json:"causes,omitempty"`
	Reasons map[Reason]int64 `json:"reasons,omitempty"`
	// Reports are newest first.
	Reports []Report `json:"reports,omitempty"`
	// VerdictID is the latest verdict on the link itself that has not been undone.
	VerdictID int64 `json:"verdict,omitzero"`
	// Round counts the questions for the outside service, so that a late answer to an earlier one is ignored.
	Round   int64   `json:"round,omitzero"`
	Opinion Opinion `json:"opinion,omitzero"`
}

func (i *Item) ReportCount() (count int64) {
	for _, n := range i.Details.Reasons {
		count += n
	}
	return count
}

func (i *Item) has(cause link.Cause) bool { return slices.Contains(i.Details.Causes, cause) }

func (i *Item) addCauses(causes ...link.Cause) {
	i.Details.Causes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(i.Details.Causes, causes))))
}

func (i *Item) addReport(r Report) {
	reasons := map[Reason]int64{}
	maps.Copy(reasons, i.Details.Reasons)
	reasons[r.Reason]++
	kept := i.Details.Reports[:min(len(i.Details.Reports), keptReports-1)]
	i.Details.Reasons, i.Details.Reports = reasons, slices.Concat([]Report{r}, kept)
}

func (i *Item) close() { i.Open, i.AskAt = false, time.Time{} }

// WithoutNotes leaves out all that people and the outside service wrote.
func (i Item) WithoutNotes() Item {
	i.Details.Reports, i.Details.Opinion.Note = slices.Clone(i.Details.Reports), ""
	for n := range i.Details.Reports {
		i.Details.Reports[n].Note = ""
	}
	return i
}

func newItem(l *link.Link) Item {
	return Item{LinkID: l.ID, SpaceID: l.SpaceID, Creator: l.Creator, OpenedAt: stamp.Now()}
}

func itemOf(tx Tx, l *link.Link) Item {
	if item, found := tx.ReviewItem(l.ID); found {
		return item
	}
	return newItem(l)
}

// Queue puts a link that is being made or edited in the queue.
func Queue(tx Tx, l *link.Link, cause link.Cause, actor int64) {
	if cause == link.CauseHeld {
		// The link is new, which spares a read.
		tx.AddReviewItem(opened(tx, newItem(l), cause, actor))
		return
	}
	tx.PutReviewItem(opened(tx, itemOf(tx, l), cause, actor))
}

func opened(tx Tx, item Item, cause link.Cause, actor int64) Item {
	now := stamp.Now()
	if !item.Open {
		item.Open, item.OpenedAt, item.Details.Causes = true, now, nil
		tx.Record(change.Change{Kind: change.ReviewQueued, ID: item.LinkID, Actor: actor, Names: []string{string(cause)}})
	}
	item.addCauses(cause)
	item.AskAt, item.Details.Round, item.Details.Opinion = now, item.Details.Round+1, Opinion{}
	return item
}
