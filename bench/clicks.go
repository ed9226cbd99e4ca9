package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

// history is a data folder with a year of clicks. It is saved beside them, so that a later run can use them again.
type history struct {
	Key    string
	Clicks int
	// Codes are in the order of their destinations. Ranked has the links with the most clicks first.
	Codes  []string
	Ranked []process.Link
	// End is after the last click.
	End time.Time
	// Totals holds what DuckDB's own count(DISTINCT) gave for each condition.
	Totals map[string]process.Stats
}

// textValues is how many values each text column has, as a power of two, and what a click's value follows from.
var textValues = map[string]struct {
	count int
	of    string
}{
	"country": {256, "person"}, "region": {2048, "person"}, "city": {16384, "person"}, "device": {4, "person"},
	"os": {8, "person"}, "browser": {32, "person"}, "language": {64, "person"}, "variant": {2, "person"},
	"user_agent": {16384, "person"}, "referrer": {4096, "visit"}, "referrer_url": {65536, "visit"},
	"source": {4, "link"}, "utm_source": {32, "link"}, "utm_medium": {8, "link"}, "utm_campaign": {512, "link"},
}

// openHistory loads the folder, unless an earlier run has.
func openHistory(ctx context.Context, dir string, links, clicks int) (*history, error) {
	h, path := new(history), filepath.Join(dir, "bench.json")
	if saved, err := os.ReadFile(path); err == nil {
		if err = json.Unmarshal(saved, h); err == nil && (h.Clicks != clicks || len(h.Codes) != links) {
			err = fmt.Errorf("%s has %d clicks of %d links; name those numbers, or another folder", dir, h.Clicks, len(h.Codes))
		}
		return h, err
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(fmt.Errorf("%s must be new, empty or loaded by this benchmark", dir), err)
	}
	log.Printf("loading %d clicks of %d links", clicks, links)
	h.Clicks, h.End = clicks, time.Now().Truncate(time.Second)
	spaceID, err := h.makeLinks(ctx, dir, links)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("duckdb", filepath.Join(dir, "clicks.duckdb")+"?autoinstall_known_extensions=false")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(h.makeClicks(ctx, db, spaceID), db.Close()); err != nil {
		return nil, err
	}
	saved, err := json.Marshal(h)
	return h, errors.Join(err, os.WriteFile(path, saved, 0o600))
}

func (h *history) makeLinks(ctx context.Context, dir string, links int) (spaceID int64, err error) {
	server, err := process.Start(ctx, process.Options{Data: dir})
	if err != nil {
		return 0, err
	}
	defer server.Kill()
	h.Key = server.Key
	if h.Codes, err = growLinks(ctx, server.Client, nil, links); err != nil {
		return 0, err
	}
	if h.Ranked, err = server.Links(); err != nil {
		return 0, err
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(links, func(i, j int) { h.Ranked[i], h.Ranked[j] = h.Ranked[j], h.Ranked[i] })
	first, err := ask[struct{ Space int64 }](server.Client, "/links/"+h.Codes[0])
	return first.Space, errors.Join(err, server.Stop())
}

// makeClicks fills the server's own tables, in the order of time. Links are drawn by Zipf's law and stay popular all
// year, so no stretch of the file can be skipped for any of them. Some people come back often, and most seldom.
func (h *history) makeClicks(ctx context.Context, db *sql.DB, spaceID int64) error {
	const year = 365 * 24 * time.Hour
	var ids, texts []string
	for _, l := range h.Ranked {
		ids = append(ids, fmt.Sprint(l.ID))
	}
	columns := len(click.TextColumns)
	for i, name := range click.TextColumns {
		// A random shift makes the low values common.
		texts = append(texts, fmt.Sprintf("(((%[1]s >> %[2]d) & %[3]d) >> ((%[1]s >> %[4]d) & 7))::INTEGER * %[5]d + %[6]d",
			textValues[name].of, 2*i, textValues[name].count-1, 46+i, columns, i+1))
	}
	_, err := db.ExecContext(ctx, fmt.Sprintf(`
		CREATE TEMP MACRO share(bits) AS (bits & 4294967295)::DOUBLE / 4294967296;
		SET VARIABLE ids = '[%[1]s]'::BIGINT[];
		INSERT INTO texts SELECT range + 1, ['%[2]s'][range %% %[3]d + 1] || '-' || range // %[3]d FROM range(65536 * %[3]d);
		INSERT INTO clicks
		SELECT '00000000-0000-4000-8000-000000000001'::UUID, n, make_timestamp(%[4]d + n * %[5]d), getvariable('ids')[rank], %[6]d, 1,
			person, hash(-1 - number * 4 // 5), share(visit) < 0.08, %[7]s
		FROM (SELECT *, hash(number) AS person, hash(rank) AS link FROM (
			SELECT range AS n, hash(range) AS visit, floor(exp(share(hash(range + %[9]d)) * ln(%[8]d + 1)))::BIGINT AS rank,
				(share(hash(range + 2 * %[9]d::BIGINT)) ^ 2 * %[9]d / 2)::BIGINT AS number
			FROM range(%[9]d)));
		CHECKPOINT`,
		strings.Join(ids, ","), strings.Join(click.TextColumns[:], "','"), columns, h.End.Add(-year).UnixMicro(),
		year.Microseconds()/int64(h.Clicks), spaceID, strings.Join(texts, ", "), len(ids), h.Clicks))
	if err != nil {
		return err
	}
	log.Print("counting them in plain SQL")
	h.Totals = map[string]process.Stats{}
	for _, q := range h.questions() {
		want, known := h.Totals[q.condition]
		if known {
			continue
		}
		err := db.QueryRowContext(ctx, `
			SELECT count(*) FILTER (NOT bot), count(DISTINCT visitor_hash) FILTER (NOT bot),
				count(DISTINCT address_hash) FILTER (NOT bot), count(*) FILTER (bot)
			FROM clicks WHERE `+q.condition).Scan(&want.Clicks, &want.Visitors, &want.Addresses, &want.Bots)
		if err != nil {
			return err
		}
		h.Totals[q.condition] = want
	}
	return nil
}
