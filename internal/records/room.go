package records

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/sequence"
)

// maxNamespaces bounds what an import keeps in memory.
const maxNamespaces = 10_000

var errManyNamespaces = fault.New(fault.TooLarge, "too_many_namespaces", "a file can have 10,000 namespaces at most; split it")

// survey is what the first reading finds: the floor of each sequence, which is above every ID in the file.
type survey struct {
	accounts, spaces int64
	namespaces       map[string]*plannedNamespace
}

type plannedNamespace struct {
	// line is nil if the file has only names of the namespace.
	line  *namespaceLine
	floor int64

	// Namespace is the stored one. In a dry run a new one has a negative ID.
	name.Namespace
	added   bool
	refusal error
}

func (s *survey) namespace(text string) *plannedNamespace {
	n := s.namespaces[text]
	if n == nil {
		if n = new(plannedNamespace); len(s.namespaces) < maxNamespaces {
			s.namespaces[text] = n
		}
	}
	return n
}

// reserve also takes refused lines, whose IDs must still be free when they are mended.
func (s *survey) reserve(r record, caller access.Caller) {
	switch l := r.(type) {
	case *accountLine:
		if checkID("id", l.ID) == nil {
			s.accounts = max(s.accounts, l.ID+1)
		}
	case *spaceLine:
		if checkID("id", l.ID) == nil {
			s.spaces = max(s.spaces, l.ID+1)
		}
	case *nameLine:
		if l.ID != nil && *l.ID >= 0 && *l.ID <= sequence.MaxID && l.checkNamespace(caller) == nil {
			n := s.namespace(l.Namespace)
			n.floor = max(n.floor, *l.ID+1)
		}
	}
}

func (s *survey) note(r record) {
	switch l := r.(type) {
	case *namespaceLine:
		n := s.namespace(l.Name)
		n.line, n.floor, n.refusal = cmp.Or(n.line, l), max(n.floor, l.Next), nil
	case *sequenceLine:
		switch l.Name {
		case sequence.Accounts:
			s.accounts = max(s.accounts, *l.Next)
		case sequence.Spaces:
			s.spaces = max(s.spaces, *l.Next)
		}
	}
}

// complete gives a record what it needs of the survey.
func (s *survey) complete(r record) (err error) {
	switch l := r.(type) {
	case *namespaceLine:
		l.planned, err = s.planned(l.Name)
	case *nameLine:
		if l.planned, err = s.planned(l.Namespace); err == nil {
			err = l.planned.CheckClaim(l.Type, l.Name, *l.ID)
		}
	}
	return err
}

func (s *survey) planned(text string) (*plannedNamespace, error) {
	if n := s.namespaces[text]; n != nil {
		return n, n.refusal
	}
	return nil, errManyNamespaces
}

// makeRoom moves the sequences past the whole file, so that nothing which is made meanwhile takes one of its IDs.
func (i *Import) makeRoom(ctx context.Context) error {
	s := &i.survey
	s.namespaces = map[string]*plannedNamespace{}
	err := i.eachLine(ctx, func(number int64, line []byte) error {
		r, err := parse(line, i.caller)
		s.reserve(r, i.caller)
		if l, isNamespace := r.(*namespaceLine); err == nil {
			s.note(r)
		} else if isNamespace && len(l.Name) <= 128 && s.namespace(l.Name).line == nil {
			// Its names would otherwise make it, with a folding that can never change.
			s.namespace(l.Name).refusal = fault.New(fault.Conflict, "namespace_refused", fmt.Sprintf("its namespace was refused on line %d", number))
		}
		return nil
	})
	if err == nil {
		err = i.write(ctx, func(Prefetch) {}, func(tx Tx) {
			i.move(tx, sequence.Accounts, s.accounts)
			i.move(tx, sequence.Spaces, s.spaces)
		})
	}
	for place, text := range slices.Sorted(maps.Keys(s.namespaces)) {
		if n := s.namespaces[text]; err == nil && n.refusal == nil {
			err = i.openNamespace(ctx, text, n, -1-int64(place))
		}
	}
	if err != nil {
		return err
	}
	return i.awaitHearing(ctx)
}

func (i *Import) move(tx Tx, sequenceName string, floor int64) (moved bool) {
	moved = sequence.Move(tx, sequenceName, floor, i.caller.AccountID)
	i.unheard = i.unheard || moved
	return moved
}

func (i *Import) awaitHearing(ctx context.Context) error {
	if !i.unheard || i.DryRun {
		return nil
	}
	i.unheard = false
	select {
	case <-time.After(i.service.HearingTime):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (i *Import) openNamespace(ctx context.Context, text string, n *plannedNamespace, dryID int64) error {
	wanted := cmp.Or(n.line, &namespaceLine{Name: text}).namespace()
	open := func(id int64) (used bool, err error) {
		err = i.write(ctx, func(Prefetch) {}, func(tx Tx) {
			var found bool
			n.Namespace, found = tx.Namespace(text)
			if n.added, n.refusal = !found, nil; !found {
				wanted.ID = id
				n.Namespace = name.AddImported(tx, i.caller, wanted)
			} else if n.line != nil && n.line.Folding != "" && n.line.Folding != n.Folding {
				n.refusal = fault.New(fault.Conflict, "namespace_exists", fmt.Sprintf("the namespace %q exists, with %s folding", text, n.Folding))
				return
			}
			i.move(tx, n.SequenceName(), n.floor)
		})
		return n.added, err
	}
	if i.DryRun {
		_, err := open(dryID)
		return err
	}
	return i.service.IDs.Spend(ctx, sequence.Namespaces, open)
}
