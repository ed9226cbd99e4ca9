package warehouse

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

// No two methods of this file but EraseSpaces may run at once, on any node.

// awaitCountsFor is how long an erasure waits for a node that may be gone.
const awaitCountsFor = time.Hour

// BeginErasure hides the clicks and summaries that a link has now.
func (c *ClickHouse) BeginErasure(ctx context.Context, linkID int64) error {
	return c.beginErasure(ctx, linkID, "1 = 1", "1 = 1")
}

// BeginErasureBefore is BeginErasure for the clicks made before a time, and the imported ones unless those are spared.
func (c *ClickHouse) BeginErasureBefore(ctx context.Context, linkID int64, before time.Time, spareImported bool) error {
	imported := fmt.Sprint("0 = ", bit(spareImported))
	return c.beginErasure(ctx, linkID, fmt.Sprintf("if(%s, %s, clicked_at < %d)", ofJournal(importJournal), imported, before.UnixMicro()), imported)
}

func (c *ClickHouse) beginErasure(ctx context.Context, linkID int64, ofClicks, ofArchived string) error {
	return c.use(ctx, func(s session) error {
		e := erasure{linkID: linkID, begunAt: time.Now().UnixMicro()}
		ends, err := s.byJournal(fmt.Sprintf(`SELECT toString(journal), max(journal_offset) + 1 FROM (
			SELECT journal, journal_offset FROM clicks WHERE link_id = %d AND %s
			UNION ALL SELECT journal, toUInt64(journal_offset) FROM archived_imports WHERE link_id = %[1]d AND %[3]s) GROUP BY journal`,
			linkID, ofClicks, ofArchived))
		if err != nil {
			return err
		}
		for journal, end := range ends {
			e.journals, e.ends = append(e.journals, journal), append(e.ends, end)
		}
		e.sign(c.options.Region)
		return s.saveStage(erasureBegun, e)
	})
}

func (s session) byJournal(query string) (map[string]uint64, error) {
	positions := map[string]uint64{}
	var journal string
	var position uint64
	return positions, s.each(query, []any{&journal, &position}, func() error {
		positions[journal] = position
		return nil
	})
}

// withErasures is use with the erasures that have not ended.
func (c *ClickHouse) withErasures(ctx context.Context, work func(session, erasures) error) error {
	return c.use(ctx, func(s session) error {
		all, err := s.erasures()
		if err != nil {
			return err
		}
		return work(s, all)
	})
}

// Erasures returns the links whose erasure is unfinished, and whether any waits for RecountErased or PurgeErased.
func (c *ClickHouse) Erasures(ctx context.Context) (unfinished []int64, unswept bool, err error) {
	err = c.withErasures(ctx, func(_ session, all erasures) error {
		own := all.of(c.options.Region)
		unfinished, unswept = own.at(erasureBegun).links(), len(own) > 0
		return nil
	})
	return unfinished, unswept, err
}

// CountSinceErasure counts the clicks of an erased link, but for the imported ones.
func (c *ClickHouse) CountSinceErasure(ctx context.Context, linkID int64) (count click.Count, err error) {
	err = c.withErasures(ctx, func(s session, all erasures) (err error) {
		count, err = s.count(linkID, all, "NOT "+ofJournal(importJournal))
		return err
	})
	return count, err
}

func (s session) count(linkID int64, erased erasures, condition string) (click.Count, error) {
	count := click.Count{LinkID: linkID}
	var last int64
	err := s.row(fmt.Sprintf("SELECT %s FROM clicks WHERE link_id = %d AND NOT %s AND (%s)", countsOfLink, linkID, erased.hidden(), condition),
		&count.Clicks, &count.Bots, &last)
	count.LastAt = lastClickAt(count.Clicks, last)
	return count, err
}

func (c *ClickHouse) FinishErasure(ctx context.Context, linkID int64) error {
	return c.withErasures(ctx, func(s session, all erasures) error {
		begun := all.of(c.options.Region).at(erasureBegun)
		return s.saveStage(erasureFinished, slices.DeleteFunc(begun, func(e erasure) bool { return e.linkID != linkID })...)
	})
}

// RecountErased sets the counters of erased links again, once the other nodes have added what they held in memory.
// A counter holds each journal's clicks up to a position, so those are counted, until no position moves meanwhile.
func (c *ClickHouse) RecountErased(ctx context.Context, counters click.Recounter) error {
	return c.withErasures(ctx, func(s session, all erasures) error {
		for _, e := range all.of(c.options.Region).at(erasureFinished) {
			counted, err := counters.CountedPositions(ctx)
			if err != nil {
				return err
			}
			stored, err := s.byJournal("SELECT toString(journal), max(stored_to) FROM positions GROUP BY journal")
			if err != nil {
				return err
			}
			if !e.isCounted(counted, stored) && time.Since(time.UnixMicro(e.begunAt)) < awaitCountsFor {
				continue
			}
			if err := s.recount(e, all, counted, counters); err != nil {
				return err
			}
		}
		return nil
	})
}

// isCounted reports whether the counters have all of the erased clicks, and none that the warehouse lacks.
func (e *erasure) isCounted(counted, stored map[string]uint64) bool {
	for i, journal := range e.journals {
		if journal != importJournal && counted[journal] < e.ends[i] {
			return false
		}
	}
	for journal, position := range counted {
		if known, ours := stored[journal]; ours && known < position {
			return false
		}
	}
	return true
}

func (s session) recount(e erasure, all erasures, counted map[string]uint64, counters click.Recounter) error {
	terms := []string{"1 = 0"}
	for journal, position := range counted {
		terms = append(terms, fmt.Sprint(ofJournal(journal), " AND journal_offset < ", position))
	}
	count, err := s.count(e.linkID, all, strings.Join(terms, " OR "))
	if err != nil {
		return err
	}
	if err := counters.Recount(s.Context, count); err != nil {
		return err
	}
	after, err := counters.CountedPositions(s.Context)
	if err != nil || !maps.Equal(counted, after) {
		return err
	}
	return s.saveStage(erasureRecounted, e)
}

// PurgeErased has the server delete the hidden rows in the background. A later call ends the erasures that have none left.
func (c *ClickHouse) PurgeErased(ctx context.Context) error {
	return c.withErasures(ctx, func(s session, all erasures) error {
		due := all.at(erasureRecounted)
		if len(due) == 0 {
			return nil
		}
		// Each deletion rewrites the months that it touches, so the erasures that come meanwhile share the next.
		var running uint64
		if err := s.row(unfinishedDeletions, &running); err != nil || running > 0 {
			return err
		}
		due = due[:min(len(due), longestList)]
		links := oneOf("link_id", due.links())
		left, err := s.purge(links+" AND "+due.hidden(), links)
		if err != nil || left {
			return err
		}
		return s.saveStage(erasureEnded, due...)
	})
}

// EraseSpaces has the server delete the clicks of deleted spaces in the background, and reports whether any are still there.
func (c *ClickHouse) EraseSpaces(ctx context.Context, spaceIDs []int64) (more bool, err error) {
	err = c.use(ctx, func(s session) error {
		for some := range slices.Chunk(spaceIDs, longestList) {
			theirs := oneOf("space_id", some)
			left, err := s.purge(theirs, theirs)
			if more = more || left; err != nil {
				return err
			}
		}
		return nil
	})
	return more, err
}

const unfinishedDeletions = "SELECT count() FROM system.mutations WHERE database = currentDatabase() AND is_done = 0"

// purge reports whether any rows meet the conditions, and orders their deletion unless that is under way.
func (s session) purge(clicks, summaries string) (left bool, err error) {
	for table, condition := range map[string]string{"clicks": clicks, "archived_imports": clicks, "summaries": summaries} {
		var found, running uint64
		if err := s.row("SELECT count() FROM (SELECT link_id FROM "+table+" WHERE "+condition+" LIMIT 1)", &found); err != nil {
			return false, err
		}
		if found == 0 {
			continue
		}
		left = true
		// The server lists a deletion in words of its own, so it is known by a mark.
		mark := fmt.Sprintf("'%x'", sha256.Sum256([]byte(table+condition)))
		if err := s.row(unfinishedDeletions+" AND position(command, "+mark+") > 0", &running); err != nil {
			return false, err
		}
		if running == 0 {
			if err := s.exec("ALTER TABLE " + table + " DELETE WHERE " + condition + " AND " + mark + " != ''"); err != nil {
				return false, err
			}
		}
	}
	return left, nil
}
