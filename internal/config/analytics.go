package config

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

type Analytics struct {
	// Warehouse is the URL of a ClickHouse database, or empty for DuckDB.
	Warehouse string
	// ClickRetention is 0 for ever.
	ClickRetention, QueryTimeout time.Duration
}

var analyticsSettings = []setting{
	{name: "warehouse", secret: true, help: "clickhouse:// `URL` of the database for clicks (default DuckDB in the data folder)",
		set: into(parseWarehouse, func(s *Settings) *string { return &s.Warehouse })},
	{name: "click-retention", preset: "forever", help: "`PERIOD` after which single clicks move to Parquet files: at least 1d, or forever",
		set: into(ParseRetention, func(s *Settings) *time.Duration { return &s.ClickRetention })},
	{name: "query-timeout", preset: "1m", help: "longest `PERIOD` that a query about clicks may run",
		set: into(parseTimeout, func(s *Settings) *time.Duration { return &s.QueryTimeout })},
}

// ParseRetention reads "forever" as 0, and also "never", as the other periods do.
func ParseRetention(text string) (time.Duration, error) {
	if text == "forever" {
		return 0, nil
	}
	retention, err := ParsePeriod(text)
	if err == nil && retention != 0 && retention < day {
		// Someone who writes 6m may well mean months.
		return 0, fmt.Errorf("%q is less than the minimum of 1d; months are written mo", text)
	}
	return retention, err
}

func parseWarehouse(text string) (string, error) {
	if text == "" || strings.EqualFold(text, "duckdb") {
		return "", nil
	}
	const form = "write clickhouse://user:password@host:port/db"
	address, err := url.Parse(text)
	switch {
	case err != nil || strings.Contains(text, "#") || strings.Contains(address.Path+address.RawQuery, "@"):
		return "", errors.New("this is not a URL: " + form + ", with any of /?#%@ in the password percent-encoded")
	case address.Scheme != "clickhouse":
		return "", errors.New("the engine is unknown: " + form)
	case address.Hostname() == "" || len(address.Path) < 2:
		return "", errors.New("the URL needs a host and a database: " + form)
	}
	return text, nil
}
