package click

import (
	"context"
	"slices"
)

// clicksAtOnce bounds the memory of an export.
const clicksAtOnce = 16384

// ExportColumns are those of an export or an archive.
var ExportColumns = slices.Concat(
	[]string{"clicked_at", "link_id", "code", "domain", "external_id", "visitor", "bot"}, TextColumns[:])

// LinkName is what people know a link by.
type LinkName struct {
	Code, Domain, ExternalID string
	Deleted                  bool
}

// Namer finds the names of links.
type Namer func(ctx context.Context, linkIDs []int64) (map[int64]LinkName, error)

// Fill gives each click its link's name.
func (name Namer) Fill(ctx context.Context, clicks []Click) error {
	ids := make([]int64, len(clicks))
	for i := range clicks {
		ids[i] = clicks[i].LinkID
	}
	slices.Sort(ids)
	names, err := name(ctx, slices.Compact(ids))
	for i := range clicks {
		clicks[i].Link = names[clicks[i].LinkID]
	}
	return err
}

// Batches gives the next clicks at each call, and none at the end.
type Batches func() ([]Click, error)

// InBatches goes through all clicks of a scan, oldest first.
func InBatches(scan Scan, fetch func(Scan) ([]Click, error)) Batches {
	scan.OldestFirst, scan.Limit = true, clicksAtOnce
	more := true
	return func() ([]Click, error) {
		if !more {
			return nil, nil
		}
		clicks, err := fetch(scan)
		if more = len(clicks) == clicksAtOnce; more {
			scan.After = new(clicks[len(clicks)-1].Position)
		}
		return clicks, err
	}
}
