package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// A session sends statements to ClickHouse. They must run on 18.16 as on a current server, and no user's text may reach
// them but through hexText.
type session struct {
	context.Context
	*ClickHouse
}

func (s session) with(option clickhouse.QueryOption) session {
	return session{clickhouse.Context(s.Context, option), s.ClickHouse}
}

func (s session) exec(statement string) error { return s.conn.Exec(s.Context, statement) }

func (s session) row(query string, targets ...any) error {
	return s.each(query, targets, func() error { return nil })
}

// each scans every row into the targets, and then calls visit. It fills totals from a query WITH TOTALS that has rows.
func (s session) each(query string, targets []any, visit func() error, totals ...any) error {
	ctx, cancel := context.WithCancel(s.Context)
	defer cancel()
	rows, err := s.conn.Query(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	found := false
	for ; rows.Next(); found = true {
		if err = rows.Scan(targets...); err == nil {
			err = visit()
		}
		if err != nil {
			cancel() // Closing would read the rest.
			return err
		}
	}
	if err := cmp.Or(rows.Err(), ctx.Err()); err != nil || !found || totals == nil {
		return err
	}
	return rows.Totals(totals...)
}

// eachOfMany is each for a stream that may outlast the driver's time-out, which covers the whole of it.
func (s session) eachOfMany(query string, targets []any, visit func() error) error {
	ctx, cancel := context.WithTimeout(s.Context, 48*time.Hour)
	defer cancel()
	return session{ctx, s.ClickHouse}.each(query, targets, visit)
}

// insert takes a slice for each column, after the table's name and its columns in brackets.
func (s session) insert(into string, columns ...any) error {
	return s.insertMade(into, func() ([]any, error) { return columns, nil })
}

// insertMade asks for the columns once the statement runs on the server.
func (s session) insertMade(into string, makeColumns func() ([]any, error)) error {
	settings := clickhouse.Settings{"receive_timeout": int(writeWithin.Seconds())}
	if s.modern.Load() {
		// A buffered insert could land after its query has ended.
		settings["async_insert"] = 0
	}
	ctx, cancel := context.WithTimeout(s.with(clickhouse.WithSettings(settings)).Context, writeWithin)
	defer cancel()
	batch, err := s.conn.PrepareBatch(ctx, "INSERT INTO "+into)
	if err != nil {
		return err
	}
	columns, err := makeColumns()
	if err != nil {
		return errors.Join(err, batch.Abort())
	}
	for i, values := range columns {
		if err := batch.Column(i).Append(values); err != nil {
			return errors.Join(err, batch.Abort())
		}
	}
	return batch.Send()
}

// fenced runs work under a query ID of the journal's own. ClickHouse runs one query with an ID at a time, and takes an
// insert's rows only once it runs. So a query that gets in knows that no earlier insert can still land.
func (s session) fenced(journal string, work func(session) error) (err error) {
	// The last query may hold its ID for a moment after its answer.
	for wait := time.Millisecond; wait < 2*time.Second && s.Err() == nil; wait *= 4 {
		if err = work(s.with(clickhouse.WithQueryID("jaunt-" + s.database + "-" + journal))); !hasCode(err, queryIDInUse) {
			return err
		}
		time.Sleep(wait)
	}
	return cmp.Or(s.Err(), err)
}

func hexText(text string) string { return fmt.Sprintf("unhex('%x')", text) }

func ofJournal(journal string) string { return "journal = toUUID(" + hexText(journal) + ")" }
