package warehouse

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// A row group is gathered in memory, with its texts spelt out.
	parquetOptions = "(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 16384, USE_TMP_FILE false)"
	namesAtOnce    = 4096
	followEvery    = 50 * time.Millisecond
)

// WriteParquet writes the clicks in no set order. DuckDB writes only to files, so it follows a scratch file as that
// grows: a slow reader then holds up nothing.
func (d *DuckDB) WriteParquet(ctx context.Context, w io.Writer, f click.Filter, audience click.Audience, name click.Namer) error {
	file, err := d.createScratch()
	if err != nil {
		return err
	}
	defer removeScratch(file)
	select {
	case d.exporting <- struct{}{}:
	default:
		return fault.New(fault.Unavailable, "export_running", "another Parquet export is being made, and the limit is one at a time")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	made := make(chan error)
	go func() {
		err := d.read(ctx, func(tx transaction) error {
			condition, err := tx.where(f)
			if err != nil {
				return err
			}
			return tx.copyClicks(condition+ofAudience(audience), name, file.Name())
		})
		<-d.exporting
		made <- err
	}()
	for {
		select {
		case err := <-made:
			if err == nil {
				_, err = io.Copy(w, file)
			}
			return err
		case <-time.After(followEvery):
			if _, err := io.Copy(w, file); err != nil {
				cancel()
				<-made
				return err
			}
		}
	}
}

// copyClicks writes a file with click.ExportColumns, which needs no other to be understood.
func (tx transaction) copyClicks(condition string, name click.Namer, path string) error {
	if err := tx.loadNames(condition, name); err != nil {
		return err
	}
	var texts, joins strings.Builder
	for _, column := range click.TextColumns {
		fmt.Fprintf(&texts, ", %[1]s_texts.text AS %[1]s", column)
		// Each join holds its side in memory, so it gets only the texts that it needs.
		fmt.Fprintf(&joins, `
			LEFT JOIN (FROM warehouse.texts WHERE id IN (SELECT DISTINCT %[1]s_id FROM chosen)) AS %[1]s_texts
			ON %[1]s_texts.id = %[1]s_id`, column)
	}
	err := tx.exec(fmt.Sprintf(`
		COPY (
			WITH chosen AS NOT MATERIALIZED (FROM warehouse.clicks WHERE %s)
			SELECT make_timestamptz(epoch_us(clicked_at)) AS clicked_at, link_id, code, domain, external_id,
				printf('%%016x', visitor_hash) AS visitor, bot%s
			FROM chosen LEFT JOIN link_names USING (link_id)%s
		) TO %s %s`, condition, &texts, &joins, quoted(path), parquetOptions))
	if err != nil {
		return err
	}
	return tx.exec("DROP TABLE link_names")
}

// loadNames fills the temporary table link_names.
func (tx transaction) loadNames(condition string, name click.Namer) error {
	if err := tx.exec("CREATE TEMP TABLE link_names (link_id BIGINT, code VARCHAR, domain VARCHAR, external_id VARCHAR)"); err != nil {
		return err
	}
	all, err := values[int64](tx, "SELECT DISTINCT link_id FROM warehouse.clicks WHERE "+condition)
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(all, namesAtOnce) {
		names, err := name(tx, ids)
		if err != nil {
			return err
		}
		rows := make([][4]string, len(ids))
		for i, id := range ids {
			rows[i] = [4]string{fmt.Sprint(id), names[id].Code, names[id].Domain, names[id].ExternalID}
		}
		encoded, err := json.Marshal(rows)
		if err != nil {
			return err
		}
		err = tx.exec(`INSERT INTO link_names SELECT r[1]::BIGINT, r[2], r[3], r[4]
			FROM (SELECT unnest(from_json(?::VARCHAR, '[["VARCHAR"]]')) AS r)`, string(encoded))
		if err != nil {
			return err
		}
	}
	return nil
}
