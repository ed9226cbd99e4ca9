package warehouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/jaunt/jaunt/internal/click"
)

const rowsCopiedAtOnce = 1 << 16

// copiedColumns come before a click's texts in both engines.
const copiedColumns = "journal_offset, clicked_at, link_id, space_id, domain_id, visitor_hash, address_hash, bot"

func (d *DuckDB) positions(ctx context.Context) (map[string]uint64, error) {
	positions := map[string]uint64{}
	var journal string
	var position uint64
	return positions, d.read(ctx, func(tx transaction) error {
		return tx.each("SELECT journal::VARCHAR, stored_to FROM warehouse.positions", []any{&journal, &position}, func() { positions[journal] = position })
	})
}

// batch returns the next clicks of a journal from one position to before another, but for the erased ones.
func (d *DuckDB) batch(ctx context.Context, journal string, from, to uint64) (*click.Batch, error) {
	b := &click.Batch{Journal: journal, To: to, Texts: []string{""}}
	return b, d.read(ctx, func(tx transaction) error {
		hidden, err := tx.hidden()
		if err != nil {
			return err
		}
		textIDs, places := []int64{0}, map[uint32]uint32{0: 0}
		err = tx.stream(fmt.Sprintf(`SELECT %s, %s FROM warehouse.clicks
			WHERE journal = %s::UUID AND journal_offset >= %d AND journal_offset < %d AND NOT %s ORDER BY journal_offset LIMIT %d`,
			copiedColumns, textIDColumns, quoted(journal), from, to, hidden, rowsCopiedAtOnce,
		), func(chunk mapping.DataChunk, count int) error {
			const firstText = 8
			rows := rowsOf(chunk, count)
			for t := range click.TextColumns {
				for i, id := range column[uint32](chunk, firstText+t, count) {
					if id != 0 && places[id] == 0 {
						places[id], textIDs = uint32(len(textIDs)), append(textIDs, int64(id))
					}
					rows[i].Texts[t] = places[id]
				}
			}
			b.Rows = append(b.Rows, rows...)
			return nil
		})
		if err != nil {
			return err
		}
		if len(b.Rows) == rowsCopiedAtOnce {
			b.To = b.Rows[len(b.Rows)-1].Offset + 1
		}
		texts, err := tx.texts(textIDs)
		b.Texts = columnOf(textIDs, func(id int64) string { return texts[id] })
		return err
	})
}

func rowsOf(chunk mapping.DataChunk, count int) []click.Row {
	offsets, times, links := column[uint64](chunk, 0, count), column[int64](chunk, 1, count), column[int64](chunk, 2, count)
	spaces, domains := column[int64](chunk, 3, count), column[int64](chunk, 4, count)
	visitors, addresses, bots := column[uint64](chunk, 5, count), column[uint64](chunk, 6, count), column[bool](chunk, 7, count)
	rows := make([]click.Row, count)
	for i := range rows {
		rows[i] = click.Row{
			Offset: offsets[i], At: times[i], LinkID: links[i], SpaceID: spaces[i], DomainID: domains[i],
			VisitorHash: visitors[i], AddressHash: addresses[i], Bot: bots[i],
		}
	}
	return rows
}

func (c *ClickHouse) digestOfClicks(ctx context.Context, journal string, end uint64) (found digest, err error) {
	var one wholeClick
	var bot uint8
	r := &one.row
	targets := []any{&r.Offset, &r.At, &r.LinkID, &r.SpaceID, &r.DomainID, &r.VisitorHash, &r.AddressHash, &bot}
	for i := range one.texts {
		targets = append(targets, &one.texts[i])
	}
	err = c.use(ctx, func(s session) error {
		return s.eachOfMany(fmt.Sprintf("SELECT %s, %s FROM clicks WHERE %s AND journal_offset < %d",
			copiedColumns, strings.Join(click.TextColumns[:], ", "), ofJournal(journal), end), targets, func() error {
			r.Bot = bot == 1
			addTo(&found, one)
			return nil
		})
	})
	return found, err
}
