package pull

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/jsonl"
)

const (
	// maxIdlePages is how many pages in a row may bring nothing new.
	maxIdlePages = 50
	// remembered is how many of the latest links are known again, at the least.
	remembered = 32 << 10
)

// listing is a page of links, whose first has the offset start.
type listing struct {
	entries      []entry
	start, total int
	// rigid says that the server chooses where pages start, so that they cannot overlap.
	rigid bool
}

type entry struct {
	source.Item
	identity identity
	// rank is what the list is sorted by. Entries of one rank can come in another order on each call.
	rank string
	// mayHaveRules is for Shlink.
	mayHaveRules bool
	// exported says that the source is a Jaunt, which gave the whole link.
	exported bool
}

type identity [16]byte

// newEntry knows a link by its address, and a row without one by its text.
func newEntry(row []byte, l *source.Link, refusal error, rank string) entry {
	if l != nil && l.Address.Code != "" {
		row = []byte(l.Host + "/" + l.Address.Code)
	} else if l = nil; refusal == nil {
		refusal = fault.Field("code", "the source gave a link without a code")
	}
	sum := sha256.Sum256(row)
	return entry{Item: source.Item{Link: l, Refusal: refusal}, identity: identity(sum[:]), rank: rank}
}

// exportedEntry reads what a Jaunt attaches to a row. Its lists keep their order, so no two links need share a rank.
func exportedEntry(line []byte) entry {
	l, refusal := jsonl.Parse(line)
	e := newEntry(line, l, refusal, "")
	e.rank, e.exported = string(e.identity[:]), true
	return e
}

// recent is a set that forgets its older half when it is full.
type recent struct{ newer, older map[identity]bool }

func (r *recent) has(id identity) bool { return r.newer[id] || r.older[id] }

func (r *recent) add(id identity) {
	if r.newer == nil || len(r.newer) == remembered {
		r.newer, r.older = map[identity]bool{}, r.newer
	}
	r.newer[id] = true
}

// readPages gives each link once, although the three APIs page only by offset. A link added meanwhile pushes others on
// to the next page, where they are known again. A deleted one pulls others back, so each page must start with a known
// link, or else an earlier one is read.
func (s *service) readPages(ctx context.Context, each func(source.Item) error) error {
	var (
		seen                 recent
		offset, given, total int
		// overlaps says that the page is meant to start with a known link, and doubt that one may have been missed.
		overlaps, doubt bool
		// openRank ended the page before, so some of its links may be unknown.
		openRank string
	)
	limit, fewest := s.pageSize, math.MaxInt
	for idle := 0; idle < maxIdlePages; idle++ {
		page, err := s.product.list(ctx, offset, limit)
		if err != nil {
			return err
		}
		deleted := total - page.total
		total, fewest = page.total, min(fewest, page.total)
		if !overlaps && deleted > 0 && offset > 0 {
			offset = max(0, offset-deleted)
			continue
		}
		if overlaps && page.start > 0 && (len(page.entries) == 0 || !seen.has(page.entries[0].identity) || page.entries[0].rank == openRank) {
			offset = max(0, min(page.start, page.total)-limit/2)
			continue
		}
		before := given
		for _, e := range page.entries {
			if seen.has(e.identity) {
				continue
			}
			seen.add(e.identity)
			if err := s.product.give(ctx, e, each); err != nil {
				return err
			}
			given, idle = given+1, 0
			s.advance(float64(given) / float64(max(1, page.total)))
		}
		doubt = doubt || given == before
		stop := page.start + len(page.entries)
		if len(page.entries) == 0 || stop >= page.total {
			if doubt && given < fewest {
				return incomplete(given, fewest)
			}
			return nil
		}
		// The last rank may go on beyond the page, so the next page takes it whole, and one link before it.
		anchor := page.start + page.lastRank() - 1
		openRank = page.entries[len(page.entries)-1].rank
		switch {
		case !page.rigid && anchor > offset:
			offset, overlaps = anchor, true
		case !page.rigid && limit < s.maxPageSize:
			limit *= 2
		default:
			offset, overlaps, doubt = stop, false, true
		}
	}
	return incomplete(given, fewest)
}

// lastRank is the index at which the entries of the last rank begin.
func (p listing) lastRank() int {
	i := len(p.entries) - 1
	for i > 0 && p.entries[i-1].rank == p.entries[i].rank {
		i--
	}
	return i
}

func incomplete(given, total int) error {
	return fault.New(fault.Invalid, "source_incomplete", fmt.Sprintf("the source counts %d links, but its pages gave %d; "+
		"run the import again, or import a dump or an export", total, given))
}
