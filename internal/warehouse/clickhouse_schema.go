package warehouse

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/click"
)

const clickHouseVersion = 1

var errRefused = errors.New("it is left unchanged")

// clickHouseTables must never change once released. Times are microseconds since 1970.
var clickHouseTables = []string{
	// The day comes before the link, so that an export or a short range reads only its own days.
	`clicks (
		journal UUID, journal_offset UInt64, clicked_at Int64, link_id Int64, space_id Int64, domain_id Int64,
		visitor_hash UInt64, address_hash UInt64, bot UInt8, ` + strings.Join(click.TextColumns[:], " String, ") + ` String,
		clicked_on Date MATERIALIZED toDate(` + dayOfClick + `)
	) ENGINE = MergeTree() PARTITION BY toYYYYMM(clicked_on) ORDER BY (space_id, clicked_on, link_id, clicked_at)`,
	`positions (journal UUID, stored_to UInt64, sent_to UInt64, version UInt64 MATERIALIZED stored_to + sent_to)
		ENGINE = ReplacingMergeTree(version) ORDER BY journal`,
	`erasures (link_id Int64, begun_at Int64, stage UInt8, journals Array(String), ends Array(UInt64))
		ENGINE = ReplacingMergeTree(stage) ORDER BY (link_id, begun_at)`,
	// These two hold what a DuckDB had archived before it was copied. The source names that DuckDB.
	`summaries (
		source String, day_start Int64, link_id Int64, space_id Int64, domain_id Int64, clicks Int64, visitors Int64, addresses Int64, bots Int64
	) ENGINE = MergeTree() PARTITION BY source ORDER BY (space_id, link_id, day_start)`,
	`archived_imports (
		source String, journal UUID DEFAULT toUUID('` + importJournal + `'),
		journal_offset Int64, clicked_at Int64, link_id Int64, space_id Int64, bot Int64
	) ENGINE = MergeTree() PARTITION BY source ORDER BY (link_id, clicked_at)`,
}

// lastDay is in 2105, where the dates of older servers end. A click of a wild clock lies on the first or last day.
const lastDay = 49_500

var dayOfClick = fmt.Sprintf("toUInt16(least(greatest(intDiv(clicked_at, %d), 0), %d))", dayMicroseconds, lastDay)

func dayOf(microseconds int64) int64 { return min(max(microseconds/dayMicroseconds, 0), lastDay) }

// prepare may run on several nodes at once.
func (s session) prepare() error {
	server, err := s.conn.ServerVersion()
	if err != nil {
		return err
	}
	s.modern.Store(server.Version.Major >= 22)
	tables, err := s.texts("SELECT name FROM system.tables WHERE database = currentDatabase()")
	if err != nil {
		return err
	}
	if !slices.Contains(tables, "jaunt_facts") {
		if len(tables) > 0 {
			return fmt.Errorf("it holds the table %s, and is no warehouse of Jaunt, so %w; name an empty database", tables[0], errRefused)
		}
		if err := s.create("jaunt_facts (installation String, schema_version UInt32) ENGINE = MergeTree() ORDER BY installation"); err != nil {
			return err
		}
	}
	if version, err := s.checkFacts(); err != nil || version == clickHouseVersion {
		return err
	}
	for _, table := range clickHouseTables {
		if err := s.create(table); err != nil {
			return err
		}
	}
	err = s.insert("jaunt_facts (installation, schema_version)", []string{s.options.Installation}, []uint32{clickHouseVersion})
	if err == nil {
		_, err = s.checkFacts()
	}
	return err
}

func (s session) create(table string) error {
	if s.modern.Load() {
		table += " SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"
	}
	return s.exec("CREATE TABLE IF NOT EXISTS " + table)
}

// checkFacts returns 0 for a database whose tables are yet to be made.
func (s session) checkFacts() (version uint32, err error) {
	var installation string
	var written uint32
	err = s.each("SELECT installation, schema_version FROM jaunt_facts", []any{&installation, &written}, func() error {
		if version = max(version, written); written > clickHouseVersion {
			return fmt.Errorf("it was written by a newer release of Jaunt (schema %d, this release knows %d), so %w",
				written, clickHouseVersion, errRefused)
		}
		if installation != s.options.Installation {
			return fmt.Errorf("it holds the clicks of another installation, so %w; name an empty database, or the --database that goes with it", errRefused)
		}
		return nil
	})
	return version, err
}

func (s session) texts(query string) (all []string, err error) {
	var text string
	err = s.each(query, []any{&text}, func() error {
		all = append(all, text)
		return nil
	})
	return all, err
}

// numbers writes the entries of a list or an array.
func numbers[T int64 | uint64](values []T) string {
	var list []byte
	for i, value := range values {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, int64(value), 10)
	}
	return string(list)
}
