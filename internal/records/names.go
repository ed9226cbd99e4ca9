package records

import (
	"cmp"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
)

type namespaceLine struct {
	Kind    string        `json:"kind"`
	Name    string        `json:"name"`
	Folding name.Folding  `json:"folding,omitzero"`
	IDs     name.IDSource `json:"ids,omitzero"`
	// Next is the least ID that the namespace may still generate.
	Next      int64     `json:"next,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`

	planned *plannedNamespace
}

func (l *namespaceLine) namespace() name.Namespace {
	return name.Namespace{Name: l.Name, Folding: cmp.Or(l.Folding, name.Exact), IDs: l.IDs, CreatedAt: l.CreatedAt}
}

func (l *namespaceLine) clean(caller access.Caller) error {
	wanted := l.namespace()
	return cmp.Or(wanted.CheckImported("name", caller), checkNext("next", l.Next), cleanTime("created_at", &l.CreatedAt))
}

func (l *namespaceLine) subject() string   { return fmt.Sprintf("namespace %q", l.Name) }
func (l *namespaceLine) related() []string { return nil }
func (l *namespaceLine) want(Prefetch)     {}

// place only judges, since makeRoom has stored the namespace.
func (l *namespaceLine) place(*batch) (verdict, error) {
	v := verdict{added: l.planned.added}
	v.compare("ids", l.IDs == name.Unsettled || l.IDs == l.planned.IDs)
	return v, nil
}

type nameLine struct {
	Kind       string    `json:"kind"`
	Namespace  string    `json:"namespace"`
	ID         *int64    `json:"id"`
	Type       string    `json:"type,omitzero"`
	Name       string    `json:"name"`
	CreatedAt  time.Time `json:"created_at,omitzero"`
	ReleasedAt time.Time `json:"released_at,omitzero"`

	planned *plannedNamespace
}

// clean cannot know the namespace's folding yet, so the name is checked once more.
func (l *nameLine) clean(caller access.Caller) error {
	if l.ID == nil {
		return fault.Field("id", "id is required")
	}
	return cmp.Or(l.checkNamespace(caller), l.namespace().CheckClaim(l.Type, l.Name, *l.ID),
		cleanTime("created_at", &l.CreatedAt), cleanTime("released_at", &l.ReleasedAt))
}

func (l *nameLine) namespace() *name.Namespace {
	return &name.Namespace{Name: l.Namespace, Folding: name.Exact}
}

func (l *nameLine) checkNamespace(caller access.Caller) error {
	return l.namespace().CheckImported("namespace", caller)
}

func (l *nameLine) subject() string {
	if l.ID == nil {
		return fmt.Sprintf("name in %q", l.Namespace)
	}
	return fmt.Sprintf("name %d in %q", *l.ID, l.Namespace)
}

func heldName(k name.Key) string { return fmt.Sprint("text ", k.NamespaceID, " ", k.Label()) }

func (l *nameLine) related() []string { return []string{heldName(l.planned.Key(l.Type, l.Name))} }

func (l *nameLine) want(p Prefetch) {
	p.WantBinding(l.planned.Key(l.Type, l.Name))
	p.WantBindingOf(l.planned.ID, *l.ID)
}

func (l *nameLine) place(b *batch) (v verdict, err error) {
	wanted := l.planned.Bind(l.Type, l.Name, *l.ID)
	wanted.CreatedAt, wanted.ReleasedAt = cmp.Or(l.CreatedAt, b.now), l.ReleasedAt
	if stored, found := b.BindingOf(l.planned.ID, wanted.ID); found {
		switch {
		case stored.Key == wanted.Key || isSame(l.CreatedAt, stored.CreatedAt, false):
			v.compare("type", stored.Type == wanted.Type)
			v.compare("name", stored.Text() == wanted.Text())
			v.compare("released_at", stored.ReleasedAt.IsZero() == wanted.ReleasedAt.IsZero())
			return v, nil
		case !stored.ReleasedAt.IsZero():
			return v, errIDReleased
		}
		return v, errIDTaken("the name %q", stored.Text())
	}
	if wanted.ReleasedAt.IsZero() {
		if _, taken := b.Binding(wanted.Key); taken || b.held(heldName(wanted.Key)) {
			return v, errTaken("name", l.Name)
		}
		b.hold(heldName(wanted.Key))
	}
	l.planned.BindImported(b, b.caller, wanted)
	return added, nil
}
