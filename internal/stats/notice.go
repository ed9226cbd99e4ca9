package stats

import (
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

// Notice says what an answer owes to archived clicks, or lacks of them.
type Notice struct {
	// Before is the end of the last day that was archived.
	Before time.Time
	// Complete says that clicks and bots, in the totals and in every row, are what they were before.
	Complete bool
	Detail   string
}

func archivedBefore(archive click.Archive) string {
	return "clicks before " + archive.Before.Format(time.DateOnly) + " (UTC) have moved to the archive"
}

func (r *reckoning) notice(f click.Filter, archive click.Archive) *Notice {
	if archive.Before.IsZero() {
		return nil
	}
	if len(f.Dimensions) > 0 {
		return &Notice{Before: archive.Before, Detail: archivedBefore(archive) +
			"; a filter by a dimension cannot reach that far back, so they are left out"}
	}
	var limits []string
	if archive.Cut || r.groupBy == hour || keyLayouts[r.groupBy] != "" && !keepsUTC(r.zone, archive.Before) {
		limits = append(limits, "their times are known only to the day in UTC, so each counts at noon UTC")
	}
	if slices.Contains(click.Dimensions, click.Dimension(r.groupBy)) {
		limits = append(limits, "their "+r.groupBy+" is no longer known, so they are in the row with the empty key")
	}
	parts := slices.Concat([]string{archivedBefore(archive)}, limits,
		[]string{"their visitors and addresses are added up by link and day, so one who came back counts again"})
	return &Notice{Before: archive.Before, Complete: len(limits) == 0, Detail: strings.Join(parts, "; ")}
}

// keepsUTC reports whether a zone had no offset before a time, as far back as 2000, which is before any click.
func keepsUTC(zone *time.Location, before time.Time) bool {
	since, _ := before.In(zone).ZoneBounds()
	return offset(before.In(zone)) == 0 && since.Year() < 2000
}

// noticeForClicks is for single clicks, of which the archived are never shown.
func noticeForClicks(archive click.Archive) *Notice {
	if archive.Before.IsZero() {
		return nil
	}
	return &Notice{Before: archive.Before, Detail: archivedBefore(archive) + ", and are left out"}
}
