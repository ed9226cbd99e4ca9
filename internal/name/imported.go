package name

import (
	"cmp"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// SequenceName names the sequence that generates the namespace's IDs.
func (n *Namespace) SequenceName() string { return n.sequence() }

// CheckImported checks a namespace that comes from elsewhere.
func (n *Namespace) CheckImported(field string, caller access.Caller) error {
	switch {
	case n.Folding != Exact && n.Folding != Handle:
		return errFolding(n.Folding)
	case n.IDs != Unsettled && n.IDs != Callers && n.IDs != Generated:
		return fault.Field("ids", fmt.Sprintf("ids must be caller or generated, not %q", text.Excerpt(string(n.IDs))))
	}
	return admitWriter(caller, field, n.Name)
}

// CheckClaim checks the parts of a binding as a claim does.
func (n *Namespace) CheckClaim(nameType, written string, id int64) error {
	return cmp.Or(CheckType("type", nameType), checkID(id), n.checkForeign(written))
}

// AddImported stores a namespace whose name is free.
func AddImported(tx Tx, caller access.Caller, n Namespace) Namespace {
	added := addNamespace(tx, caller, n)
	added.CreatedAt = cmp.Or(n.CreatedAt, added.CreatedAt)
	tx.PutNamespace(added)
	return added
}

// BindImported stores a binding, or a tombstone, whose ID and name are free.
func (n *Namespace) BindImported(tx Tx, caller access.Caller, b Binding) {
	kind := change.NameClaimed
	if !b.ReleasedAt.IsZero() {
		kind = change.NameReleased
	}
	tx.ReplaceBinding(b)
	tx.Record(n.change(kind, caller, b.ID, b.Label()))
}

func errFolding(f Folding) error {
	return fault.Field("folding", fmt.Sprintf("folding must be exact or handle, not %q", text.Excerpt(string(f))))
}
