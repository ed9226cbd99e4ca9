package space

import (
	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/name"
)

// Fill checks the fields of a space that comes from elsewhere, and sets them. Its handle may be a reserved word.
func (s *Space) Fill(f Fields, caller access.Caller) error {
	p, err := f.parse()
	if err != nil {
		return err
	}
	if s.Attributes, err = joinAttributes(p.attributes); err != nil {
		return err
	}
	f.Handle.Given, p.attributes = true, nil
	_, err = p.applyTo(s, caller)
	return err
}

func (s *Space) HandleKey() name.Key { return s.binding().Key }

// Differences names the fields, of those that an owner sets, in which the spaces differ.
func (s *Space) Differences(other *Space) []string { return differences(s, other) }

// AddImported stores a new space with its handle and its one owner.
func AddImported(tx Tx, s Space, owner Member, caller access.Caller) error {
	err := add(tx, s, caller.AccountID)
	if err == nil {
		tx.PutMember(owner)
	}
	return err
}

// JoinImported adds an account that is not in the space. The space keeps the time of its last change.
func JoinImported(tx Tx, m Member, caller access.Caller) error {
	joined, err := live(tx, m.SpaceID)
	if err != nil {
		return err
	}
	if m.Role == access.Owner {
		if len(joined.Owners) == maxOwners {
			return errTooManyOwners
		}
		updatedAt := joined.UpdatedAt
		setOwner(tx, &joined, m.AccountID, true)
		joined.UpdatedAt = updatedAt
		tx.PutSpace(joined)
	}
	tx.PutMember(m)
	tx.Record(joined.memberChange(change.MemberSet, caller, m.AccountID))
	return nil
}
