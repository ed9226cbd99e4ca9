package warehouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
)

// A saved position allows sending so far beyond it, so that few batches need to save their bounds first.
const sendingAhead = 1 << 30

var clickColumns = "journal, journal_offset, clicked_at, link_id, space_id, domain_id, visitor_hash, address_hash, bot, " +
	strings.Join(click.TextColumns[:], ", ")

// A sender knows which of a journal's clicks the server has: all before stored, any of those from there to doubtful,
// and none after. No click at or after allowed may be sent until the server has saved a later bound.
type sender struct{ stored, doubtful, allowed uint64 }

// senders has an entry for each journal whose position this process has read. Only that process writes to the journal.
type senders struct {
	sync.Mutex
	byJournal map[string]*sender
}

func (c *ClickHouse) StoredTo(ctx context.Context, journal string) (position uint64, err error) {
	err = c.use(ctx, func(s session) error {
		saved, err := s.savedSender(journal)
		position = saved.stored
		return err
	})
	return position, err
}

func (s session) savedSender(journal string) (saved sender, err error) {
	err = s.row("SELECT max(stored_to), max(sent_to) FROM positions WHERE "+ofJournal(journal), &saved.stored, &saved.allowed)
	saved.doubtful = saved.allowed
	return saved, err
}

func (s session) savePosition(journal uuid.UUID, stored, allowed uint64) error {
	return s.insert("positions (journal, stored_to, sent_to)", []uuid.UUID{journal}, []uint64{stored}, []uint64{allowed})
}

// Append counts each click once without a transaction: after an unknown outcome it inserts only what is missing.
func (c *ClickHouse) Append(ctx context.Context, b *click.Batch) error {
	journal, err := uuid.Parse(b.Journal)
	if err != nil {
		return fmt.Errorf("the batch's journal %q: %w", b.Journal, err)
	}
	c.senders.Lock()
	defer c.senders.Unlock()
	return c.use(ctx, func(s session) error {
		to := c.senders.byJournal[b.Journal]
		if to == nil {
			saved, err := s.savedSender(b.Journal)
			if err != nil {
				return err
			}
			to = &saved
			c.senders.byJournal[b.Journal] = to
		}
		return s.send(to, journal, b)
	})
}

// AppendGathered is Append for a journal that other processes write to as well, though never at the same time.
func (c *ClickHouse) AppendGathered(ctx context.Context, b *click.Batch) error {
	journal, err := uuid.Parse(b.Journal)
	if err != nil {
		return fmt.Errorf("the batch's journal %q: %w", b.Journal, err)
	}
	return c.use(ctx, func(s session) error {
		saved, err := s.savedSender(b.Journal)
		if err != nil {
			return err
		}
		return s.send(&saved, journal, b)
	})
}

func (s session) send(to *sender, journal uuid.UUID, b *click.Batch) (err error) {
	if to.stored >= b.To {
		return nil
	}
	rows := rowsFrom(b, to.stored)
	if len(rows) > 0 && rows[0].Offset < to.doubtful {
		if rows, err = s.missing(b.Journal, rows); err != nil {
			return err
		}
	}
	if b.To > to.allowed {
		if err := s.savePosition(journal, to.stored, b.To+sendingAhead); err != nil {
			return err
		}
		to.allowed = b.To + sendingAhead
	}
	to.doubtful = max(to.doubtful, b.To)
	if err := s.insertClicks(journal, rows, b.Texts); err != nil {
		return err
	}
	if err := s.savePosition(journal, b.To, to.allowed); err != nil {
		return err
	}
	to.stored = b.To
	return nil
}

// missing leaves out the rows that the server has.
func (s session) missing(journal string, rows []click.Row) (missing []click.Row, err error) {
	first, last, spaces := rows[0].At, rows[0].At, map[int64]bool{}
	for i := range rows {
		first, last, spaces[rows[i].SpaceID] = min(first, rows[i].At), max(last, rows[i].At), true
	}
	stored := map[uint64]bool{}
	var offset uint64
	err = s.fenced(journal, func(s session) error {
		return s.each(fmt.Sprintf("SELECT journal_offset FROM clicks WHERE %s AND %s AND %s AND journal_offset BETWEEN %d AND %d",
			oneOf("space_id", slices.Collect(maps.Keys(spaces))), ofTimes(first, last), ofJournal(journal), rows[0].Offset, rows[len(rows)-1].Offset,
		), []any{&offset}, func() error {
			stored[offset] = true
			return nil
		})
	})
	return slices.DeleteFunc(slices.Clone(rows), func(row click.Row) bool { return stored[row.Offset] }), err
}

// insertClicks sends each year's apart, since the server refuses an insert into more than a hundred months.
func (s session) insertClicks(journal uuid.UUID, rows []click.Row, texts []string) error {
	byYear := map[int][]*click.Row{}
	for i := range rows {
		year := time.UnixMicro(dayOf(rows[i].At) * dayMicroseconds).UTC().Year()
		byYear[year] = append(byYear[year], &rows[i])
	}
	for _, rows := range byYear {
		columns := []any{
			slices.Repeat([]uuid.UUID{journal}, len(rows)),
			columnOf(rows, func(r *click.Row) uint64 { return r.Offset }),
			columnOf(rows, func(r *click.Row) int64 { return r.At }),
			columnOf(rows, func(r *click.Row) int64 { return r.LinkID }),
			columnOf(rows, func(r *click.Row) int64 { return r.SpaceID }),
			columnOf(rows, func(r *click.Row) int64 { return r.DomainID }),
			columnOf(rows, func(r *click.Row) uint64 { return r.VisitorHash }),
			columnOf(rows, func(r *click.Row) uint64 { return r.AddressHash }),
			columnOf(rows, func(r *click.Row) uint8 { return bit(r.Bot) }),
		}
		for i := range click.TextColumns {
			columns = append(columns, columnOf(rows, func(r *click.Row) string { return texts[r.Texts[i]] }))
		}
		err := s.fenced(journal.String(), func(s session) error { return s.insert("clicks ("+clickColumns+")", columns...) })
		if err != nil {
			return err
		}
	}
	return nil
}

func columnOf[R, V any](rows []R, value func(R) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
