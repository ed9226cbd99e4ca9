package merge

import (
	"context"
	"errors"
	"slices"

	"github.com/jaunt/jaunt/internal/region"
)

// Buckets is the number of parts into which a check divides the records.
const Buckets = 256

// Place is a point in a walk over all records. The zero Place is its start.
type Place struct {
	// A walk takes the rows without a kept record first, so that one which gets its record meanwhile is not missed.
	Kept bool   `json:"kept,omitzero"`
	Kind string `json:"kind,omitempty"`
	Key  string `json:"key,omitempty"`
	// Begun says that Key is that of a row which has been read.
	Begun bool `json:"begun,omitzero"`
}

// Page is one step of a walk. It may be empty without being the last.
type Page struct {
	Records []region.Record `json:"records,omitempty"`
	Next    Place           `json:"next"`
	Done    bool            `json:"done,omitzero"`
}

func bucketOf(ref region.Ref) int { return int(region.DerivedID(ref.Kind, ref.Key) % Buckets) }

// Walk returns the records after a place. It takes only those in some buckets, unless they are nil.
func (r *Replica) Walk(ctx context.Context, from Place, buckets []int) (page Page, err error) {
	err = r.write(ctx, func(m *merger) error {
		page = m.walk(from)
		return nil
	})
	if buckets != nil {
		page.Records = slices.DeleteFunc(page.Records, func(r region.Record) bool { return !slices.Contains(buckets, bucketOf(r.Ref)) })
	}
	return page, err
}

func (m *merger) walk(from Place) (page Page) {
	size := 0
	full := func(r *region.Record) bool {
		page.Records, size = append(page.Records, *r), size+r.Size()
		return size > pageBytes
	}
	page.Next = from
	if from.Kept {
		kept := m.tx.KeptAfter(region.Ref{Kind: from.Kind, Key: from.Key}, pageRecords)
		for i := range kept {
			if page.Next.Kind, page.Next.Key = kept[i].Kind, kept[i].Key; full(&kept[i].Record) {
				return page
			}
		}
		page.Done = len(kept) < pageRecords
		return page
	}
	at := max(0, slices.IndexFunc(ordered, func(k *kind) bool { return k.name == from.Kind }))
	for _, k := range ordered[at:] {
		if k.name != page.Next.Kind {
			page.Next = Place{Kind: k.name}
		}
		if k.table == "" {
			continue
		}
		rows := m.tx.Table(k.table).After(page.Next.Key, !page.Next.Begun, pageRecords)
		for _, row := range rows {
			m.tx.WantKept(k.ref(k.key(row.Key, row.Columns)))
		}
		for _, row := range rows {
			page.Next.Key, page.Next.Begun = row.Key, true
			key := k.key(row.Key, row.Columns)
			if _, kept := m.tx.Kept(k.ref(key)); key == "" || kept {
				continue
			}
			if r := m.fromRow(k, key, k.whole(row)); !r.IsEmpty() && full(&r) {
				return page
			}
		}
		if len(rows) == pageRecords || len(page.Records) >= pageRecords {
			return page
		}
	}
	page.Next = Place{Kept: true}
	return page
}

// Summary stands for a region's records, or for a part of a walk over them.
type Summary struct {
	Records int64           `json:"records"`
	Sums    [Buckets]uint64 `json:"sums"`
	// Mended counts the rows that did not say what their records do, and have been put right if that was asked.
	Mended int64 `json:"mended"`
	Next   Place `json:"next"`
	Done   bool  `json:"done"`
}

// Add appends the summary of the next part.
func (s *Summary) Add(next *Summary) {
	s.Records, s.Mended, s.Next, s.Done = s.Records+next.Records, s.Mended+next.Mended, next.Next, next.Done
	for i, sum := range next.Sums {
		s.Sums[i] += sum
	}
}

// Differences returns the buckets in which two whole summaries differ.
func (s *Summary) Differences(other *Summary) (buckets []int) {
	for i, sum := range s.Sums {
		if sum != other.Sums[i] {
			buckets = append(buckets, i)
		}
	}
	return buckets
}

var errRehearsal = errors.New("the write was only a rehearsal")

// Summarise covers one page of a walk. With mend, it also makes the tables say what that page's records do.
func (r *Replica) Summarise(ctx context.Context, from Place, mend bool) (s Summary, err error) {
	var page Page
	var mended int
	err = r.write(ctx, func(m *merger) error {
		if page = m.walk(from); from.Kept {
			for _, record := range page.Records {
				m.want(kinds[record.Kind], record.Key)
			}
			for _, record := range page.Records {
				m.show(record.Ref)
			}
		}
		if mended = m.rewritten; !mend {
			return errRehearsal
		}
		return nil
	})
	if errors.Is(err, errRehearsal) {
		err = nil
	}
	s = Summary{Records: int64(len(page.Records)), Mended: int64(mended), Next: page.Next, Done: page.Done}
	for i := range page.Records {
		s.Sums[bucketOf(page.Records[i].Ref)] += page.Records[i].Sum()
	}
	return s, err
}
