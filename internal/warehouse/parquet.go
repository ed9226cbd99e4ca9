package warehouse

import (
	"cmp"
	"context"
	"database/sql"
	"io"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// A row group is gathered in memory, with its texts spelt out.
	parquetOptions = "(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 16384, USE_TMP_FILE false)"
	followEvery    = 50 * time.Millisecond
)

// WriteParquet follows a scratch file as it grows, because DuckDB writes only to files.
func (s *scratch) WriteParquet(ctx context.Context, w io.Writer, next click.Batches) error {
	file, err := s.createScratch()
	if err != nil {
		return err
	}
	defer removeScratch(file)
	select {
	case s.exporting <- struct{}{}:
	default:
		return fault.New(fault.Unavailable, "export_running", "another Parquet export is being made, and the limit is one at a time")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	made := make(chan error)
	go func() {
		err := writeParquet(ctx, file.Name(), next)
		<-s.exporting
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

// apart runs work on an empty DuckDB of its own, so that work on files takes no memory from the storing of clicks.
func apart(ctx context.Context, work func(transaction) error) error {
	// An archive is replaced under its old name, so nothing of it may be cached.
	db, err := sql.Open("duckdb",
		"?threads=1&autoinstall_known_extensions=false&autoload_known_extensions=false&enable_external_file_cache=false")
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return work(transaction{ctx, conn})
}

// writeParquet writes a file with click.ExportColumns, which needs no other to be understood. It is fed with batches,
// since joining the texts to the clicks in SQL takes more memory than a small server has.
func writeParquet(ctx context.Context, path string, next click.Batches) error {
	source := &clickSource{next: func() ([]click.Click, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return next()
	}}
	err := apart(ctx, func(tx transaction) error {
		err := duckdb.RegisterTableUDF(tx.conn, "clicks", duckdb.RowTableFunction{
			BindArguments: func(map[string]any, ...any) (duckdb.RowTableSource, error) { return source, nil },
		})
		if err != nil {
			return err
		}
		return tx.exec("COPY (FROM clicks()) TO " + quoted(path) + " " + parquetOptions)
	})
	return cmp.Or(source.err, err)
}

// clickSource is a table for DuckDB to read.
type clickSource struct {
	next   click.Batches
	clicks []click.Click
	// err is that of next, of which DuckDB keeps only the text.
	err error
}

func (*clickSource) Init()                                {}
func (*clickSource) Cardinality() *duckdb.CardinalityInfo { return nil }

func (*clickSource) ColumnInfos() (columns []duckdb.ColumnInfo) {
	types := map[string]duckdb.Type{"clicked_at": duckdb.TYPE_TIMESTAMP_TZ, "link_id": duckdb.TYPE_BIGINT, "bot": duckdb.TYPE_BOOLEAN}
	for _, name := range click.ExportColumns {
		info, _ := duckdb.NewTypeInfo(cmp.Or(types[name], duckdb.TYPE_VARCHAR)) // It refuses only nested types.
		columns = append(columns, duckdb.ColumnInfo{Name: name, T: info})
	}
	return columns
}

func (s *clickSource) FillRow(row duckdb.Row) (bool, error) {
	if len(s.clicks) == 0 {
		if s.clicks, s.err = s.next(); s.err != nil || len(s.clicks) == 0 {
			return false, s.err
		}
	}
	c := &s.clicks[0]
	s.clicks = s.clicks[1:]
	err := cmp.Or(
		duckdb.SetRowValue(row, 0, time.UnixMicro(c.At)), duckdb.SetRowValue(row, 1, c.LinkID), duckdb.SetRowValue(row, 2, c.Link.Code),
		duckdb.SetRowValue(row, 3, c.Link.Domain), duckdb.SetRowValue(row, 4, c.Link.ExternalID),
		duckdb.SetRowValue(row, 5, c.Visitor()), duckdb.SetRowValue(row, 6, c.Bot))
	for i := 0; i < len(c.Texts) && err == nil; i++ {
		err = duckdb.SetRowValue(row, len(click.ExportColumns)-len(c.Texts)+i, c.Texts[i])
	}
	return err == nil, err
}
