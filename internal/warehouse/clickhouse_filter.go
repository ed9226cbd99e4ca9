package warehouse

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/click"
)

// A selection is a filter as conditions.
type selection struct {
	clicks string
	// summaries heeds neither the range nor the dimensions.
	summaries string
}

func (s session) selectionOf(f click.Filter) (selection, error) {
	links := fmt.Sprint("space_id = ", f.SpaceID)
	if f.DomainID != 0 {
		links += fmt.Sprint(" AND domain_id = ", f.DomainID)
	}
	if f.LinkIDs != nil {
		links += " AND " + oneOf("link_id", f.LinkIDs)
	}
	terms := []string{links}
	if !f.From.IsZero() {
		terms = append(terms, ofTimes(microsecondsUp(f.From), math.MaxInt64))
	}
	if !f.To.IsZero() {
		terms = append(terms, ofTimes(math.MinInt64+1, microsecondsUp(f.To)-1))
	}
	for _, dimension := range slices.Sorted(maps.Keys(f.Dimensions)) {
		if err := checkFilter(dimension, f.Dimensions[dimension]); err != nil {
			return selection{}, err
		}
		terms = append(terms, string(dimension)+" = "+hexText(f.Dimensions[dimension]))
	}
	erased, err := s.erasures()
	return selection{
		clicks:    strings.Join(append(terms, "NOT "+erased.hidden()), " AND "),
		summaries: links + " AND NOT " + oneOf("link_id", erased.links()),
	}, err
}

// ofTimes includes both. It names the days too, by which the table is partitioned and sorted.
func ofTimes(first, last int64) string {
	return fmt.Sprintf("clicked_on >= toDate(%d) AND clicked_on <= toDate(%d) AND clicked_at >= %d AND clicked_at <= %d",
		dayOf(first), dayOf(last), first, last)
}

// Each entry of a list counts against the server's limit on the size of a statement's tree, but an array is one.
const longestList = 1000

// oneOf is the condition that a column holds one of the IDs.
func oneOf(column string, ids []int64) string {
	switch {
	case len(ids) == 0:
		return "(1 = 0)"
	case len(ids) <= longestList:
		return "(" + column + " IN (" + numbers(ids) + "))"
	}
	return "(" + column + " IN (SELECT toInt64(arrayJoin([" + numbers(ids) + "]))))"
}
