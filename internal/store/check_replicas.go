package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/pause"
)

const (
	rowsComparedAtOnce = 512
	// replicaPatience is how long a replica may take to show a commit.
	replicaPatience = 10 * time.Second
	// A row differs if it does so in the same way this often, which no row that is being written does.
	comparisons = 8
)

var errReplicaBehind = fmt.Errorf("it has not shown the primary's last commit within %v, so it is not compared", replicaPatience)

// CheckReplicas compares every row. It repairs nothing, since only the primary takes writes.
func (s *Store) CheckReplicas(ctx context.Context, r *integrity.Report) error {
	for _, replica := range s.replicas.all {
		// The replica's own pool refuses to connect while it lags.
		m := &mirror{primary: s, replica: &engine{dialect: s.dialect, reads: newPool(replica.connector, 1)}, name: "replica " + replica.name, report: r}
		err := m.compare(ctx)
		_ = m.replica.reads.Close() // A connection that cannot say goodbye loses nothing.
		if errors.Is(err, errReplicaBehind) {
			r.Addf(integrity.Damaged, "replica_behind", m.name, "%v", errReplicaBehind)
		} else if err != nil {
			r.Addf(integrity.Damaged, "unchecked", m.name, "it could not be compared: %v", err)
		}
	}
	return nil
}

// mirror is one comparison of a replica with the primary.
type mirror struct {
	primary *Store
	replica *engine
	name    string
	report  *integrity.Report
}

// rowSum stands for a row. Its sum is 0 if there is none.
type rowSum struct {
	key []any
	sum uint64
}

// rowSums are by the text of their keys.
type rowSums map[string]rowSum

func (m *mirror) compare(ctx context.Context) error {
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	for _, schema := range everyTable() {
		if err := m.compareTable(ctx, rawReader(schema)); err != nil {
			return fmt.Errorf("the table %s: %w", schema.name, err)
		}
	}
	return nil
}

// catchUp returns once the replica has all that the primary had at the call.
func (m *mirror) catchUp(ctx context.Context) error {
	own := key1(m.primary.feed.laneID)
	if err := m.primary.commitNothing(ctx); err != nil {
		return err
	}
	goal, _, err := readRow(ctx, m.primary.engine, laneRows, own)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(replicaPatience); time.Now().Before(deadline) && pause.For(ctx, 5*time.Millisecond); {
		if reached, _, err := readRow(ctx, m.replica, laneRows, own); err != nil || reached.commits >= goal.commits {
			return err
		}
	}
	return errReplicaBehind
}

// rawReader reads the columns as they are stored.
func rawReader(schema tableSchema) *tableReader {
	t := &tableReader{name: schema.name, columns: slices.Clone(schema.primaryKey), keyColumns: schema.primaryKey}
	isNumber := map[string]bool{}
	for _, c := range schema.columns {
		if isNumber[c.name] = c.kind == number; !slices.Contains(t.columns, c.name) {
			t.columns = append(t.columns, c.name)
		}
	}
	t.fields = func() (fields []any) {
		for _, name := range t.columns {
			if isNumber[name] {
				fields = append(fields, new(int64))
			} else {
				fields = append(fields, new(string))
			}
		}
		return fields
	}
	return t
}

func (t *tableReader) sums(ctx context.Context, e *engine, q selection, limit int) (sums rowSums, last []any, err error) {
	sums = rowSums{}
	err = t.read(ctx, e, q, limit, func(key, fields []any, _ error) {
		var hash maphash.Hash
		hash.SetSeed(digestSeed)
		for _, field := range fields {
			value, _ := argument(field) // It takes numbers and texts.
			maphash.WriteComparable(&hash, value)
		}
		sums[fmt.Sprintf("%#v", key)], last = rowSum{key, hash.Sum64() | 1}, key
	})
	return sums, last, err
}

// compareKeys orders keys as the engines do: numbers by value, and texts as bytes.
func compareKeys(a, b []any) int {
	return slices.CompareFunc(a, b, func(x, y any) int {
		if number, is := x.(int64); is {
			return cmp.Compare(number, y.(int64))
		}
		return cmp.Compare(x.(string), y.(string))
	})
}

func (m *mirror) compareTable(ctx context.Context, t *tableReader) error {
	for after, more := []any(nil), true; more; {
		q := t.after(m.primary.dialect, after)
		ours, ourLast, err := t.sums(ctx, m.primary.engine, q, rowsComparedAtOnce)
		if err != nil {
			return err
		}
		theirs, theirLast, err := t.sums(ctx, m.replica, q, rowsComparedAtOnce)
		if err != nil {
			return err
		}
		// The batch ends with the full one that ends first.
		after, more = ourLast, len(ours) == rowsComparedAtOnce
		if len(theirs) == rowsComparedAtOnce && (!more || compareKeys(theirLast, ourLast) < 0) {
			after, more = theirLast, true
		}
		later := func(_ string, row rowSum) bool { return more && compareKeys(row.key, after) > 0 }
		maps.DeleteFunc(ours, later)
		maps.DeleteFunc(theirs, later)
		m.report.Examine(len(ours))
		suspects := maps.Clone(theirs)
		maps.Copy(suspects, ours)
		maps.DeleteFunc(suspects, func(key string, _ rowSum) bool { return ours[key].sum == theirs[key].sum })
		for some := range slices.Chunk(slices.Sorted(maps.Keys(suspects)), maxStatementRows) {
			if err := m.confirm(ctx, t, some, suspects); err != nil {
				return err
			}
		}
	}
	return nil
}

// confirm reads the primary before the replica has caught up, so a row that stays as it is must be the same on both.
func (m *mirror) confirm(ctx context.Context, t *tableReader, keys []string, rows rowSums) (err error) {
	var ours, theirs rowSums
	for round := 0; round < comparisons && len(keys) > 0; round++ {
		var q selection
		var args []any
		for _, key := range keys {
			args = append(args, rows[key].key...)
		}
		q.where("("+repeated("("+strings.Join(t.keyColumns, " = ? AND ")+" = ?)", " OR ", len(keys))+")", args...)
		oursBefore, theirsBefore := ours, theirs
		if ours, _, err = t.sums(ctx, m.primary.engine, q, len(keys)); err == nil {
			err = m.catchUp(ctx)
		}
		if err == nil {
			theirs, _, err = t.sums(ctx, m.replica, q, len(keys))
		}
		if err != nil {
			return err
		}
		keys = slices.DeleteFunc(keys, func(key string) bool {
			moved := round > 0 && (ours[key].sum != oursBefore[key].sum || theirs[key].sum != theirsBefore[key].sum)
			return moved || ours[key].sum == theirs[key].sum
		})
	}
	for _, key := range keys {
		how := "has other values in"
		if theirs[key].sum == 0 {
			how = "lacks"
		} else if ours[key].sum == 0 {
			how = "alone has"
		}
		m.report.Addf(integrity.Damaged, "replica_differs", m.name, "it %s the row %s", how, t.subject(rows[key].key))
	}
	return nil
}
