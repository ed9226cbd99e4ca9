package warehouse

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/region"
)

// The stages of an erasure are stored, and must never change.
const (
	// Its clicks are hidden.
	erasureBegun uint8 = iota
	// The link's counter has been set to zero.
	erasureFinished
	// Every node has saved its counts of those clicks, and the counter has been set again.
	erasureRecounted
	// The rows are gone, so queries need not heed it.
	erasureEnded
)

// An erasure hides a link's clicks before an end in each journal.
type erasure struct {
	linkID, begunAt int64
	stage           uint8
	journals        []string
	ends            []uint64
}

type erasures []erasure

// erasures returns those that have not ended.
func (s session) erasures() (all erasures, err error) {
	var e erasure
	err = s.each(fmt.Sprintf(`SELECT link_id, begun_at, max(stage) AS reached, any(journals), any(ends)
		FROM erasures GROUP BY link_id, begun_at HAVING reached < %d ORDER BY link_id, begun_at`, erasureEnded),
		[]any{&e.linkID, &e.begunAt, &e.stage, &e.journals, &e.ends}, func() error {
			all, e = append(all, e), erasure{}
			return nil
		})
	return all, err
}

func (s session) saveStage(stage uint8, all ...erasure) error {
	if len(all) == 0 {
		return nil
	}
	return s.insert("erasures (link_id, begun_at, stage, journals, ends)",
		columnOf(all, func(e erasure) int64 { return e.linkID }), columnOf(all, func(e erasure) int64 { return e.begunAt }),
		slices.Repeat([]uint8{stage}, len(all)),
		columnOf(all, func(e erasure) []string { return e.journals }), columnOf(all, func(e erasure) []uint64 { return e.ends }))
}

func (all erasures) at(stage uint8) erasures {
	return slices.DeleteFunc(slices.Clone(all), func(e erasure) bool { return e.stage != stage })
}

// regionPrefix and a number make the UUID of no journal. As one, with the end 0, it hides nothing.
const regionPrefix = "ffffffff-ffff-ffff-ffff-"

// sign names the region whose counter the erasure's stages speak of. Regions that share the server each make their own.
func (e *erasure) sign(by region.ID) {
	if by > region.First {
		e.journals, e.ends = append(e.journals, fmt.Sprintf("%s%012d", regionPrefix, by)), append(e.ends, 0)
	}
}

func (e *erasure) signer() region.ID {
	for _, journal := range e.journals {
		if digits, signed := strings.CutPrefix(journal, regionPrefix); signed {
			number, _ := strconv.Atoi(digits)
			return region.ID(number)
		}
	}
	return region.First
}

func (all erasures) of(signer region.ID) erasures {
	return slices.DeleteFunc(slices.Clone(all), func(e erasure) bool { return e.signer() != max(signer, region.First) })
}

func (all erasures) links() []int64 {
	return slices.Compact(columnOf(all, func(e erasure) int64 { return e.linkID }))
}

// hidden is the condition for the erased clicks. It has a term for each journal, however many links are erased.
func (all erasures) hidden() string {
	ends := map[string]map[int64]uint64{}
	for _, e := range all {
		for i, journal := range e.journals {
			if ends[journal] == nil {
				ends[journal] = map[int64]uint64{}
			}
			ends[journal][e.linkID] = max(ends[journal][e.linkID], e.ends[i])
		}
	}
	terms := []string{"1 = 0"}
	for _, journal := range slices.Sorted(maps.Keys(ends)) {
		links := slices.Sorted(maps.Keys(ends[journal]))
		terms = append(terms, fmt.Sprintf("%s AND journal_offset < transform(link_id, [%s], [%s], 0)",
			ofJournal(journal), numbers(links), numbers(columnOf(links, func(id int64) uint64 { return ends[journal][id] }))))
	}
	return "(" + strings.Join(terms, " OR ") + ")"
}
