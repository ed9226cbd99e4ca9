package warehouse

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

// where turns a filter into a condition on the clicks table. Only numbers and known column names reach its text.
func (tx transaction) where(f click.Filter) (string, error) {
	terms := []string{ofLinks(f)}
	if !f.From.IsZero() {
		terms = append(terms, "clicked_at >= "+timestamp(microsecondsUp(f.From)))
	}
	if !f.To.IsZero() {
		terms = append(terms, "clicked_at < "+timestamp(microsecondsUp(f.To)))
	}
	for _, dimension := range slices.Sorted(maps.Keys(f.Dimensions)) {
		value := f.Dimensions[dimension]
		if err := checkFilter(dimension, value); err != nil {
			return "", err
		}
		ids, err := values[int64](tx, "SELECT id FROM warehouse.texts WHERE text = ?", value)
		if err != nil {
			return "", err
		}
		terms = append(terms, among(string(dimension)+"_id", "UINTEGER", ids))
	}
	hidden, err := tx.hidden()
	return strings.Join(append(terms, "NOT "+hidden), " AND "), err
}

func checkFilter(dimension click.Dimension, value string) error {
	if err := checkDimension(dimension); err != nil || utf8.ValidString(value) {
		return err
	}
	return fault.Field(string(dimension), "the filter's value is not valid UTF-8")
}

func checkDimension(dimension click.Dimension) error {
	if !slices.Contains(click.Dimensions, dimension) {
		return fault.Field("dimension", fmt.Sprintf("%q is not a dimension of clicks", dimension))
	}
	return nil
}

// ofLinks is the part of a filter that holds for summaries as for clicks.
func ofLinks(f click.Filter) string {
	condition := fmt.Sprint("space_id = ", f.SpaceID)
	if f.DomainID != 0 {
		condition += fmt.Sprint(" AND domain_id = ", f.DomainID)
	}
	if f.LinkIDs != nil {
		condition += " AND " + among("link_id", "BIGINT", f.LinkIDs)
	}
	return condition
}

func ofAudience(audience click.Audience) string {
	switch audience {
	case click.Everyone:
		return ""
	case click.Bots:
		return " AND bot"
	}
	return " AND NOT bot"
}

func timestamp(microseconds int64) string {
	return fmt.Sprintf("make_timestamp(%d::BIGINT)", microseconds)
}

// microsecondsUp rounds up, since clicks are stored to the microsecond.
func microsecondsUp(t time.Time) int64 { return t.Add(time.Microsecond - 1).UnixMicro() }
