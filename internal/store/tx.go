package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/merge"
)

// Tx is the transaction of one group of writes. It implements each service's own Tx.
type Tx struct {
	engine   *engine
	sql      *sql.Tx
	overlays []anyOverlay
	changes  []change.Change
	// turnStart is where the running caller's changes begin.
	turnStart int
	// deferred holds writes that cannot go through an overlay. They run just before the commit.
	deferred []func()
	wrote    bool
	// ahead takes the statements while they are built ahead of the engine.
	ahead chan<- statement
	// spent says that the running caller has spent a click, which is no change.
	spent bool
	// retrying says that an earlier try failed, so no key may be assumed to be free.
	retrying bool
	// overtaken undoes the running caller's write, which gave a new record an ID that is taken.
	overtaken error
	// regional is nil outside a region. merging says that the running caller keeps the records itself.
	regional *regional
	merging  bool
	// err is the first failed statement's. After it no statement runs, and nothing commits.
	err error
}

func (tx *Tx) Record(c change.Change) { tx.changes = append(tx.changes, c) }

func (tx *Tx) exec(query string, args ...any) {
	if tx.err != nil {
		return
	}
	if tx.wrote = true; tx.ahead != nil {
		tx.ahead <- statement{query, slices.Clone(args)}
		return
	}
	tx.err = tx.run(statement{query, args})
}

func (tx *Tx) run(s statement) error {
	if !tx.engine.shared {
		// SQLite's driver binds all arguments of a query in one call into C, but those of Exec in one call each.
		return tx.engine.each(context.Background(), tx.sql, s.query, s.args, func(*sql.Rows) error { return nil })
	}
	ctx, cancel := tx.engine.brief(context.Background())
	defer cancel()
	_, err := tx.sql.ExecContext(ctx, tx.engine.bind(s.query), s.args...)
	return err
}

func (tx *Tx) eachOverlay(do func(anyOverlay)) {
	for _, o := range tx.overlays {
		if o != nil {
			do(o)
		}
	}
}

// turn runs one caller's write, and undoes it if it fails. Nothing has reached the database yet, so this needs no
// savepoint, which a sharded engine would refuse.
func (tx *Tx) turn(apply func(*Tx) error, permits merge.Permits) (err error) {
	changes, deferred := len(tx.changes), len(tx.deferred)
	tx.turnStart, tx.spent, tx.merging, tx.overtaken = changes, false, false, nil
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
		}
		if err != nil {
			tx.changes, tx.deferred = tx.changes[:changes], tx.deferred[:deferred]
		}
		tx.eachOverlay(func(o anyOverlay) { o.settle(err == nil) })
	}()
	err = apply(tx)
	if err = cmp.Or(tx.overtaken, err); err != nil {
		return err
	}
	return tx.capture(permits)
}

func (tx *Tx) flush() {
	if tx.bulky() {
		tx.buildAhead(func() { tx.eachOverlay(anyOverlay.flush) })
	} else {
		tx.eachOverlay(anyOverlay.flush)
	}
	for _, write := range tx.deferred {
		write()
	}
	tx.eachOverlay(anyOverlay.confirmAbsences)
}
