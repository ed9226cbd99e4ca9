package warehouse

import (
	"cmp"
	"context"
	"slices"

	"github.com/jaunt/jaunt/internal/click"
)

// A report may hold one group, with its text, and one gathered click of 25 bytes for so many bytes of DuckDB's memory.
const bytesPerGroup, bytesPerGathered = 512, 200

func (d *DuckDB) Totals(ctx context.Context, f click.Filter) (click.Totals, error) {
	report, err := d.Report(ctx, f, click.Grouping{})
	return report.Totals, err
}

// Report counts the clicks in one scan, and adds the summaries.
func (d *DuckDB) Report(ctx context.Context, f click.Filter, g click.Grouping) (report click.Report, err error) {
	clickKey, summaryKey, err := keysOf(g)
	if err != nil {
		return report, err
	}
	t := newTally(g, d.options.MemoryBytes)
	// The connection is kept to the end, so that the limit on queries bounds the tallies too.
	err = d.query(ctx, func(tx transaction) error {
		t.visitors, t.addresses = newSpool(d.createScratch), newSpool(d.createScratch)
		defer t.visitors.close()
		defer t.addresses.close()
		if err := d.scan(tx, f, clickKey, t.add); err != nil {
			return err
		}
		if report.Archive, err = tx.archiveOf(f); err != nil {
			return err
		}
		if !report.Archive.Before.IsZero() && len(f.Dimensions) == 0 {
			if err := tx.addSummaries(t, f, summaryKey); err != nil {
				return err
			}
		}
		if g.Undated != nil {
			if err := t.addUndated(g); err != nil {
				return err
			}
		}
		if slices.Contains(click.Dimensions, g.By) {
			if err := tx.nameGroups(t.groups); err != nil {
				return err
			}
		}
		var rowOf []int
		report.Groups, rowOf, report.More = choose(t.groups, g)
		return t.countDistinct(tx, report.Groups, rowOf, d.options.Threads)
	})
	report.Totals = t.Totals
	return report, err
}

// scan visits the clicks. Those of chosen links lie far apart, and a stream would bring them in many small chunks, so
// it gathers them first if they fit.
func (d *DuckDB) scan(tx transaction, f click.Filter, key string, visit visitor) error {
	condition, err := tx.where(f)
	if err != nil {
		return err
	}
	query := "SELECT bot, visitor_hash, address_hash, " + key + " FROM warehouse.clicks WHERE " + condition
	if f.LinkIDs != nil {
		if fitted, err := tx.gather(query, d.options.MemoryBytes/bytesPerGathered, visit); fitted || err != nil {
			return err
		}
	}
	return tx.stream(query, visit)
}

// keysOf returns what a grouping goes by, in the clicks and in the summaries.
func keysOf(g click.Grouping) (clickKey, summaryKey string, err error) {
	switch {
	case g.Period != nil:
		return "clicked_at", summaryNoon, nil
	case g.By == "":
		return "", "0::BIGINT", nil
	case g.By == click.ByLink, g.By == click.ByDomain:
		return string(g.By) + "_id", string(g.By) + "_id", nil
	}
	return string(g.By) + "_id::BIGINT", "0::BIGINT", checkDimension(g.By)
}

// nameGroups puts each group's text in place of that text's ID.
func (tx transaction) nameGroups(groups []click.Group) error {
	ids := make([]int64, len(groups))
	for i := range groups {
		ids[i] = groups[i].ID
	}
	texts, err := tx.texts(ids)
	for i := range groups {
		groups[i].ID, groups[i].Text = 0, texts[groups[i].ID]
	}
	return err
}

type groupKey struct {
	id   int64
	text string
}

func keyOf(g click.Group) groupKey { return groupKey{g.ID, g.Text} }

func byRank(a, b click.Group) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Text, b.Text))
}

// choose joins the groups that share a text, and picks those to report. rowOf has each group's index among them, or -1.
func choose(groups []click.Group, g click.Grouping) (reported []click.Group, rowOf []int, more bool) {
	joined := make(map[groupKey]click.Group, len(groups))
	for _, group := range groups {
		before := joined[keyOf(group)]
		group.Clicks, group.Visitors = group.Clicks+before.Clicks, group.Visitors+before.Visitors
		group.Undated += before.Undated
		joined[keyOf(group)] = group
	}
	if g.Only != nil {
		for _, wanted := range g.Only {
			found := joined[keyOf(wanted)]
			wanted.Clicks, wanted.Visitors = found.Clicks, found.Visitors
			reported = append(reported, wanted)
		}
	} else {
		for _, group := range joined {
			if g.After == nil || byRank(*g.After, group) < 0 {
				reported = append(reported, group)
			}
		}
		slices.SortFunc(reported, byRank)
		if more = g.Period == nil && len(reported) > g.Limit; more {
			reported = reported[:g.Limit]
		}
	}
	rows := make(map[groupKey]int, len(reported))
	for i, group := range reported {
		rows[keyOf(group)] = i + 1
	}
	rowOf = make([]int, len(groups))
	for i, group := range groups {
		rowOf[i] = rows[keyOf(group)] - 1
	}
	return reported, rowOf, more
}
