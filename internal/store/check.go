package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/pause"
)

const (
	rowsCheckedAtOnce = 256
	// arrivalPatience is how long a record gets to follow another from a different region.
	arrivalPatience = 2 * time.Second
	maxDisputes     = 100_000
)

var errOnlyLooking = errors.New("the check repairs nothing")

// checker walks tables. It applies a rule to each batch in a transaction that takes no lock and is thrown away, and then
// again to the suspects under the writer's locks. Only the second time counts.
type checker struct {
	*Store
	ctx    context.Context
	report *integrity.Report
	// regions says that rows also come from other regions, and impatient that waiting for them has not helped.
	regions, impatient bool
	// surveying says that a walk only gathers disputes, and suspicious that it has met a suspect.
	surveying, suspicious bool
	// disputes has the things about which rows contradict each other, so that nothing may be derived from those.
	disputes map[string]bool
	// wishes has, for each missing row that a survey has met, what one witness would restore it to.
	wishes map[string]string
	// passedOver says that some row could not be read.
	passedOver bool
}

func (s *Store) newChecker(ctx context.Context, r *integrity.Report) (*checker, error) {
	roster, err := s.Roster(ctx)
	return &checker{Store: s, ctx: ctx, report: r, regions: len(roster) > 1, disputes: map[string]bool{}, wishes: map[string]string{}}, err
}

func (c *checker) dispute(thing string) {
	if len(c.disputes) < maxDisputes {
		c.disputes[thing] = true
	}
}

// mayRestore reports whether a missing row has no other witness than the one that is given.
func (c *checker) mayRestore(thing, witness string) bool {
	switch earlier, known := c.wishes[thing]; {
	case !known && c.surveying && len(c.wishes) < maxDisputes:
		c.wishes[thing] = witness
	case !known:
		return false
	case earlier != witness:
		c.dispute(thing)
	}
	return !c.isDisputed(thing)
}

func (c *checker) isDisputed(thing string) bool {
	return c.disputes[thing] || len(c.disputes) == maxDisputes
}

// surveyed is for walks whose repairs must know of all disputes first. Without a suspect they run only once.
func (c *checker) surveyed(walks func() error) error {
	c.surveying, c.suspicious = true, false
	err := walks()
	if c.surveying = false; err != nil || !c.suspicious {
		return err
	}
	return walks()
}

// look is one application of a rule. The rule writes its repairs, whether or not they will be kept.
type look struct {
	*Tx
	checker  *checker
	findings []integrity.Finding
	// mayArrive says that a finding may be a write that is on its way from another region.
	mayArrive bool
}

func (l *look) add(outcome integrity.Outcome, code, subject, format string, args ...any) {
	l.findings = append(l.findings, integrity.Finding{Outcome: outcome, Code: code, Subject: subject, Detail: fmt.Sprintf(format, args...)})
}

func (l *look) mended(code, subject, format string, args ...any) {
	l.add(l.checker.report.Mended(), code, subject, format, args...)
}

func (l *look) damaged(code, subject, format string, args ...any) {
	l.add(integrity.Damaged, code, subject, format, args...)
}

// unmatched is for rows that regions send apart from each other. It runs the repair, which may be nil, only without
// regions: there a row that no record stands behind would pass for the oldest claim of all.
func (l *look) unmatched(repair func(), code, subject, format string, args ...any) {
	switch {
	case l.checker.regions:
		l.mayArrive = true
		l.damaged(code, subject, format+"; unless a write is on its way from another region, run jaunt check --regions", args...)
	case repair == nil:
		l.damaged(code, subject, format, args...)
	default:
		repair()
		l.mended(code, subject, format, args...)
	}
}

// announce tells the caches, but neither the audit log nor any webhook.
func (l *look) announce(c change.Change) {
	c.Merged = true
	l.Record(c)
}

// rule judges the rows of a table. want asks for what judge will read.
type rule[K rowKey[K], R any] struct {
	*table[K, R]
	want, judge func(*look, *R)
}

// walk applies a rule to each row of a table.
func walk[K rowKey[K], R any](c *checker, t *table[K, R], want, judge func(*look, *R)) error {
	return walkIn(c, t.name, t, want, judge)
}

// walkIn is walk for the rows that lie in another table of the same columns.
func walkIn[K rowKey[K], R any](c *checker, from string, t *table[K, R], want, judge func(*look, *R)) error {
	var batch []*R
	var row *R
	reader := tableReader{name: from, columns: t.columns, keyColumns: t.keyColumns, fields: func() []any {
		row = new(R)
		return t.fields(row, make([]any, 0, len(t.columns)))
	}}
	return reader.each(c.ctx, c.engine, rowsCheckedAtOnce, func(_ []any, unreadable error) {
		if c.report.Examine(1); unreadable == nil {
			batch = append(batch, row)
		}
		c.passedOver = c.passedOver || unreadable != nil
	}, func() error {
		defer func() { batch = nil }()
		return rule[K, R]{t, want, judge}.settle(c, batch)
	})
}

func (r rule[K, R]) apply(l *look, rows []*R) (suspects []K) {
	for _, row := range rows {
		r.want(l, row)
	}
	l.eachOverlay(anyOverlay.fetchWanted)
	for _, row := range rows {
		before := len(l.findings)
		if r.judge(l, row); len(l.findings) > before {
			suspects = append(suspects, r.key(row))
		}
	}
	return suspects
}

func (r rule[K, R]) settle(c *checker, rows []*R) error {
	if len(rows) == 0 {
		return nil
	}
	var suspects []K
	first, err := c.glance(func(l *look) {
		for _, row := range rows {
			r.in(l.Tx).slot(r.key(row)).slotState = slotState[R]{record: row, known: true, stored: true}
		}
		suspects = r.apply(l, rows)
	})
	switch {
	case isUnreadable(err) && len(rows) > 1:
		return errors.Join(r.settle(c, rows[:len(rows)/2]), r.settle(c, rows[len(rows)/2:]))
	case isUnreadable(err):
		// CheckRows names the row, and nothing can be derived from it.
		c.passedOver = true
		return nil
	case err != nil || len(suspects) == 0:
		return err
	case c.surveying:
		c.suspicious = true
		return nil
	}
	if first.mayArrive && !c.impatient {
		pause.For(c.ctx, arrivalPatience)
	}
	return c.confirm(func(l *look) {
		for _, key := range suspects {
			r.in(l.Tx).want(key)
		}
		var current []*R
		for _, key := range suspects {
			if row, found := r.in(l.Tx).get(key); found {
				current = append(current, &row)
			}
		}
		r.apply(l, current)
	})
}

// isUnreadable knows the error of a column that does not fit its field, for which database/sql has no type.
func isUnreadable(err error) bool {
	return err != nil && strings.Contains(err.Error(), "sql: Scan error")
}

// glance runs work on a connection for reading.
func (c *checker) glance(work func(*look)) (*look, error) {
	unlocked := *c.engine
	unlocked.dialect, unlocked.shards = new(*c.dialect), nil
	unlocked.lockRows = ""
	ctx, cancel := c.brief(c.ctx)
	defer cancel()
	began, err := c.reads.BeginTx(ctx, &sql.TxOptions{Isolation: c.isolation})
	if err != nil {
		return nil, c.explain(err)
	}
	defer func() { _ = began.Rollback() }()
	l := &look{checker: c, Tx: &Tx{engine: &unlocked, sql: began, overlays: make([]anyOverlay, tableCount)}}
	work(l)
	return l, c.explain(l.err)
}

// confirm runs work under locks, and reports what it finds.
func (c *checker) confirm(work func(*look)) error {
	var l *look
	err := c.writeAlone(c.ctx, func(tx *Tx) error {
		l = &look{Tx: tx, checker: c}
		if work(l); !c.report.Repairs() {
			return errOnlyLooking
		}
		return nil
	})
	if err != nil && !errors.Is(err, errOnlyLooking) {
		return err
	}
	c.impatient = c.impatient || l.mayArrive
	for _, f := range l.findings {
		c.report.Add(f)
	}
	return nil
}

// writeAlone has apply see only what is committed, with no other write's deferred statements to come. Other regions
// hear nothing of what it writes.
func (s *Store) writeAlone(ctx context.Context, apply func(*Tx) error) error {
	job := &write{ctx: ctx, alone: true, done: make(chan struct{}), apply: func(tx *Tx) error {
		tx.merging = true
		return apply(tx)
	}}
	if !s.writer.send(job) {
		return errClosed
	}
	<-job.done
	return job.err
}
