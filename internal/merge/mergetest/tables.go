package mergetest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/name"
)

// Row has each column as text, without those that are 0 or empty.
type Row map[string]string

func (r Row) Number(column string) int64 {
	n, _ := strconv.ParseInt(r[column], 10, 64) // An absent column is 0.
	return n
}

// Tables holds a database's rows by table.
type Tables map[string][]Row

// Where returns the rows of a table that have a number in a column.
func (t Tables) Where(table, column string, value int64) (rows []Row) {
	for _, row := range t[table] {
		if row.Number(column) == value {
			rows = append(rows, row)
		}
	}
	return rows
}

// Find returns the first such row, or nil.
func (t Tables) Find(table, column string, value int64) Row {
	if rows := t.Where(table, column, value); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

var localCount = regexp.MustCompile(`"(revision|version)":\d+,|,?"(revision|version)":\d+`)

// shared leaves out of a row what each region keeps for itself. It returns nil if that is all of it.
func shared(table string, row Row) Row {
	row = maps.Clone(row)
	drop := func(columns ...string) {
		for _, column := range columns {
			delete(row, column)
		}
	}
	uncount := func(column string) {
		if row[column] = localCount.ReplaceAllString(row[column], ""); row[column] == "{}" {
			row[column] = ""
		}
	}
	switch table {
	case "links":
		uncount("details")
	case "domain_profiles":
		uncount("profile")
	case "webhooks":
		// A worker removes a deleted one, once the region's own deliveries are gone.
		if strings.Contains(row["settings"], `"status":"deleted"`) {
			return nil
		}
		uncount("settings")
		drop("due_at", "queue")
	case "sequences":
		drop("next_id", "returned")
	case "erasures":
		drop("passes", "due_at")
	case "quota_overrides":
		drop("version")
	case "names", "name_ids":
		// No record holds the times of a handle or a username, nor that an account had none.
		if row.Number("namespace_id") >= name.FirstNamespaceID {
			break
		} else if row["folded"] == "" {
			return nil
		}
		row["released"] = strconv.FormatBool(row["released_at"] != "")
		drop("created_at", "released_at")
	case "account_bans":
		if row.Number("turns")%2 == 0 {
			return nil
		}
		drop("turns")
	case "space_standings":
		if row["reclaimed"] == "" && row.Number("ban_turns")%2 == 0 {
			return nil
		}
		drop("ban_turns")
	}
	return row
}

func (t Tables) lines() map[string]bool {
	lines := map[string]bool{}
	for table, rows := range t {
		for _, row := range rows {
			if row = shared(table, row); row != nil {
				line := table
				for _, column := range slices.Sorted(maps.Keys(row)) {
					line += " " + column + "=" + row[column]
				}
				lines[line] = true
			}
		}
	}
	return lines
}

// Differences lists the rows that only one of two regions has.
func (t Tables) Differences(other Tables) (found []string) {
	sides := []map[string]bool{t.lines(), other.lines()}
	for i, side := range sides {
		for line := range side {
			if !sides[1-i][line] {
				found = append(found, fmt.Sprintf("%s (only in the %s)", line, []string{"first", "second"}[i]))
			}
		}
	}
	slices.Sort(found)
	return found
}
