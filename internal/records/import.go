package records

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"strings"
	"sync/atomic"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// A batch ends at either of these, so that other writes never wait long.
const (
	batchLines = 500
	batchBytes = 1 << 20
)

var errRegions = fault.New(fault.Conflict, "several_regions",
	"records cannot be imported once a second region has joined, since another region may give out the same IDs meanwhile")

// Import is one run. It reads its file twice: first to move the sequences, then to store the records.
type Import struct {
	Summary

	service *Service
	caller  access.Caller
	turn    *spool.Turn
	file    *io.SectionReader
	read    atomic.Int64
	ledger  spool.Ledger
	survey  survey
	// unheard says that a sequence has moved, and that other nodes may not know it yet.
	unheard bool
}

// Receive takes the file. The caller must Close the import.
func (s *Service) Receive(ctx context.Context, caller access.Caller, upload spool.Upload, dryRun bool) (*Import, error) {
	if err := caller.RequireAdmin("import records"); err != nil {
		return nil, err
	}
	if state, err := s.Store.RegionState(ctx); err != nil {
		return nil, err
	} else if state.Dealt {
		return nil, errRegions
	}
	turn, err := s.Spool.Begin(caller.AccountID)
	if err != nil {
		return nil, err
	}
	file, err := turn.Save(upload)
	if err != nil {
		turn.End()
		return nil, err
	}
	return &Import{Summary: Summary{DryRun: dryRun}, service: s, caller: caller, turn: turn, file: file, ledger: s.NewLedger(turn.Path)}, nil
}

func (i *Import) Close() {
	_ = i.ledger.Close() // It is scratch.
	i.turn.End()
}

// Progress is from 0 to 1, and may be asked for while the import runs.
func (i *Import) Progress() float64 { return float64(i.read.Load()) / float64(max(1, 2*i.file.Size())) }

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}

func (i *Import) eachLine(ctx context.Context, visit func(number int64, line []byte) error) error {
	return eachLine(countingReader{io.NewSectionReader(i.file, 0, i.file.Size()), &i.read}, func(number int64, line []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(number, line)
	})
}

// Run reports the lines that are refused, or differ from what is stored, in their order.
func (i *Import) Run(ctx context.Context, report func(spool.Row) error) (Summary, error) {
	if err := i.makeRoom(ctx); err != nil {
		return i.Summary, err
	}
	var entries []entry
	size, seed := 0, maphash.MakeSeed()
	err := i.eachLine(ctx, func(number int64, line []byte) error {
		e := entry{line: number, digest: int64(maphash.Bytes(seed, line))}
		if e.record, e.invalid = parse(line, i.caller); e.invalid == nil {
			e.invalid = i.survey.complete(e.record)
		}
		if entries, size = append(entries, e), size+len(line); len(entries) < batchLines && size < batchBytes {
			return nil
		}
		full := entries
		entries, size = entries[:0], 0
		return i.store(ctx, full, report)
	})
	if err == nil && len(entries) > 0 {
		err = i.store(ctx, entries, report)
	}
	if err == nil {
		err = i.awaitHearing(ctx)
	}
	return i.Summary, err
}

// write undoes the work of a dry run.
func (i *Import) write(ctx context.Context, prepare func(Prefetch), apply func(Tx)) error {
	err := i.service.Store.WriteRecords(ctx, prepare, func(tx Tx) error {
		// A region may have joined since the import began.
		if tx.Seat() != 0 {
			return errRegions
		}
		if apply(tx); i.DryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

func (i *Import) store(ctx context.Context, entries []entry, report func(spool.Row) error) error {
	earlier, err := i.recall(entries)
	if err != nil {
		return err
	}
	var b *batch
	err = i.write(ctx, func(p Prefetch) {
		for _, e := range entries {
			if e.invalid == nil {
				e.record.want(p)
			}
		}
	}, func(tx Tx) {
		b = &batch{Tx: tx, Import: i, now: stamp.Now(), earlier: earlier, marks: map[string]mark{}}
		for n := range entries {
			b.settle(&entries[n])
		}
	})
	if err != nil {
		return err
	}
	for key, m := range b.marks {
		if err := i.ledger.Put(key, m); err != nil {
			return err
		}
	}
	for n := range entries {
		if row := i.count(&entries[n]); row.Outcome != "" {
			if err := report(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// recall reads the ledger beforehand, since the transaction holds up every other write.
func (i *Import) recall(entries []entry) (map[string]mark, error) {
	marks := map[string]mark{}
	for _, e := range entries {
		if e.record == nil {
			continue
		}
		keys := []string{e.record.subject()}
		if e.invalid == nil {
			keys = append(keys, e.record.related()...)
		}
		for _, key := range keys {
			if m, found, err := i.ledger.Get(key); err != nil {
				return nil, err
			} else if found {
				marks[key] = m
			}
		}
	}
	return marks, nil
}

// count returns a row without an outcome if there is nothing to report.
func (i *Import) count(e *entry) spool.Row {
	row := spool.Row{Line: e.line}
	switch v := &e.verdict; {
	case e.refusal != nil:
		i.Refused++
		row.Outcome, row.Code, row.Detail = spool.Refused, fault.From(e.refusal).Code, fault.From(e.refusal).Detail
	case len(v.differs) > 0:
		i.Changed++
		row.Outcome, row.Code = spool.Changed, "differs"
		row.Detail = strings.TrimSuffix("it is there, and is left as it is, but differs in "+strings.Join(v.differs, ", ")+"; "+v.note, "; ")
	case v.added:
		i.Added++
	default:
		i.Present++
	}
	if row.Outcome == "" && e.verdict.note != "" {
		row.Outcome, row.Code, row.Detail = spool.Noted, "ids_overlap", e.verdict.note
	}
	if row.Outcome != "" && e.record != nil {
		row.Subject = text.Shorten(e.record.subject(), 200)
	}
	return row
}
