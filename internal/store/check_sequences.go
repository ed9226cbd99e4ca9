package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/stamp"
)

// leaseMargin takes a repaired sequence past the segments that nodes hold, of which no row tells.
const leaseMargin = 4_000_000

// drawnID leaves out the IDs that regions derive from names.
var drawnID = fmt.Sprint("id < ", int64(region.FirstDerivedID))

// idColumn is where the numbers of a sequence are kept.
type idColumn struct{ table, column, condition string }

type sequenceUse struct {
	name    string
	columns []idColumn
}

func ownSequences() []sequenceUse {
	// The code of a link that is lost must never come to lead to a new one.
	links := []idColumn{{"codes", "link_id", ""}, {"link_counts", "link_id", ""}}
	for _, table := range linkTables {
		links = append(links, idColumn{table, "id", ""})
	}
	return []sequenceUse{
		{sequence.Links, links},
		{sequence.Accounts, []idColumn{{"accounts", "id", ""}, {"erasures", "id", "kind = 'account'"}, {"members", "account_id", ""}}},
		{sequence.Spaces, []idColumn{{"spaces", "id", ""}, {hotLinks, "space_id", ""}, {coldLinks, "space_id", ""}}},
		{sequence.Keys, []idColumn{{"api_keys", "id", ""}}},
		{sequence.Domains, []idColumn{{"domains", "id", drawnID}}},
		{sequence.Namespaces, []idColumn{{"namespaces", "id", drawnID}}},
		{access.OwnPrefix + "webhooks", []idColumn{{"webhooks", "id", ""}}},
		{access.OwnPrefix + "shares", []idColumn{{"shares", "id", ""}}},
		{access.OwnPrefix + "invitations", []idColumn{{"one_time_links", "id", "purpose = '" + string(signin.Invitation) + "'"}}},
		{access.OwnPrefix + "yourls_tokens", []idColumn{{"yourls_tokens", "id", ""}}},
		{access.OwnPrefix + "jobs", []idColumn{{"link_jobs", "id", ""}}},
	}
}

// CheckSequences makes sure that no sequence will give an ID that is in use.
func (s *Store) CheckSequences(ctx context.Context, r *integrity.Report) error {
	c, err := s.newChecker(ctx, r)
	if err != nil {
		return err
	}
	for _, use := range ownSequences() {
		err = errors.Join(err, c.checkSequence(use))
	}
	for after := ""; ; {
		namespaces, failure := s.Namespaces(ctx, after, rowsCheckedAtOnce)
		if failure != nil || len(namespaces) == 0 {
			return errors.Join(err, failure)
		}
		for _, n := range namespaces {
			if after = n.Name; n.IDs == name.Generated {
				err = errors.Join(err, c.checkSequence(sequenceUse{n.SequenceName(), []idColumn{{"name_ids", "id", fmt.Sprint("namespace_id = ", n.ID)}}}))
			}
		}
	}
}

// unspent returns the numbers that a sequence may still give, of which a region takes only those in its own blocks.
func unspent(tx *Tx, name string) []sequence.Segment {
	s, _ := tx.Sequence(name)
	return append(slices.Clone(s.Returned), sequence.Segment{From: s.Next, To: sequence.MaxID + 1})
}

func (c *checker) checkSequence(use sequenceUse) error {
	c.report.Examine(1)
	state, err := c.RegionState(c.ctx)
	if err != nil {
		return err
	}
	var free []sequence.Segment
	if _, err := c.glance(func(l *look) { free = unspent(l.Tx, use.name) }); err != nil {
		return fmt.Errorf("the sequence %s: %w", use.name, err)
	}
	var used int64
	for _, in := range use.columns {
		// Spider fails on several ranges in one statement.
		for _, segment := range free {
			id, err := c.highestIn(in, segment, state.Seat())
			if used = max(used, id); err != nil {
				return err
			}
		}
	}
	if used == 0 {
		return nil
	}
	// An ID that was in use never goes back to its sequence, so this is no lease that was taken meanwhile.
	return c.confirm(func(l *look) {
		gives := func(s sequence.Segment) bool { return s.From <= used && used < s.To }
		if l.Seat() == state.Seat() && slices.ContainsFunc(unspent(l.Tx, use.name), gives) {
			moveSequence(l, use.name, used)
		}
	})
}

// highestIn is 0 if the column holds no number of the segment.
func (c *checker) highestIn(in idColumn, s sequence.Segment, seat region.ID) (id int64, err error) {
	q := &selection{from: in.table}
	if q.where(fmt.Sprintf("%s BETWEEN %d AND %d", in.column, s.From, s.To-1)); in.condition != "" {
		q.where(in.condition)
	}
	if seat != 0 {
		from, end := seat.Block(0)
		q.where(fmt.Sprintf("%s %% %d BETWEEN %d AND %d", in.column, (end-from)*int64(region.Last), from, end-1))
	}
	err = c.eachSlow(c.ctx, c.reads, "SELECT COALESCE(MAX("+in.column+"), 0)"+q.String(), nil, func(rows *sql.Rows) error { return rows.Scan(&id) })
	return id, c.explain(err)
}

func moveSequence(l *look, name string, used int64) {
	subject, floor := "sequence "+name, min(used+leaseMargin, sequence.MaxID+1)
	s, found := l.Sequence(name)
	if !found && l.checker.regions {
		l.unmatched(nil, "sequence_behind", subject, "it is missing, although the ID %d is in use", used)
		return
	} else if !found {
		s = sequence.Sequence{Name: name, Start: 1, Step: sequence.DefaultStep, CreatedAt: stamp.Now()}
	}
	s.Raise(floor)
	// Regions share the floor, but each has its own next number.
	if l.PutSequence(s); l.regional == nil && floor > l.SequenceFloor(name) {
		l.PutSequenceFloor(name, floor)
	}
	l.announce(change.Change{Kind: change.SequenceMoved, ID: floor, Names: []string{name}})
	l.mended("sequence_behind", subject, "it would give the ID %d, which is in use", used)
}
