package store

import (
	"cmp"
	"time"
)

const (
	// bulkyChanges is the size from which a transaction is part of a bulk load.
	bulkyChanges = 1000
	// A load counts as over when it has sent nothing for this long.
	bulkPause       = 10 * time.Second
	statementsAhead = 32
)

type statement struct {
	query string
	args  []any
}

func (tx *Tx) bulky() bool { return len(tx.changes) >= bulkyChanges }

// buildAhead runs the statements of write on another core, while it builds the next. write must read nothing.
func (tx *Tx) buildAhead(write func()) {
	statements, failure := make(chan statement, statementsAhead), make(chan error)
	go func() {
		var err error
		for s := range statements {
			if err == nil {
				err = tx.run(s)
			}
		}
		failure <- err
	}()
	tx.ahead = statements
	write()
	tx.ahead = nil
	close(statements)
	tx.err = cmp.Or(<-failure, tx.err)
}

// suitLoad tells the engine when a bulk load goes on, and when it has ended.
func (w *writer) suitLoad(tx *Tx) {
	var settings []string
	switch {
	case tx.err != nil:
	case tx.bulky():
		settings, w.lastBulk = w.engine.bulkSettings, time.Now()
	case !w.lastBulk.IsZero() && time.Since(w.lastBulk) > bulkPause:
		settings, w.lastBulk = w.engine.usualSettings, time.Time{}
	}
	for _, setting := range settings {
		if tx.err == nil {
			tx.err = tx.run(statement{query: setting})
		}
	}
}
