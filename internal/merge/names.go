package merge

import (
	"cmp"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	bindingsTable   = "name_ids"
	namespacesTable = "namespaces"

	maxNameBytes      = 255
	maxNamespaceBytes = 128
)

// label returns a name as the field of a wish holds it, and its spelling if that is another.
func label(n *name.Namespace, nameType, written string) (wish, spelt string) {
	if written == "" {
		return "", ""
	}
	b := n.Bind(nameType, written, 0)
	return b.Label(), b.Spelling
}

// bindingOf returns what a thing's label stands for. The spelling is left out if it is that of another name.
func bindingOf(namespaceID, id int64, given, spelt string) name.Binding {
	b := name.Binding{Key: name.KeyOf(namespaceID, given), ID: id}
	if spelt != "" && name.Handles.Key(b.Type, spelt).Folded == b.Folded {
		b.Spelling = spelt
	}
	return b
}

func (m *merger) heldLabel(namespaceID, id int64) string {
	if b, found := m.tx.BindingOf(namespaceID, id); found && b.ReleasedAt.IsZero() {
		return b.Label()
	}
	return ""
}

func (m *merger) holderOf(namespaceID int64, label string) (id string, found bool) {
	b, found := m.tx.Binding(name.KeyOf(namespaceID, label))
	return text(b.ID), found
}

// ownNaming is for the names that Jaunt's own things bear.
func ownNaming(n *name.Namespace, field string) *naming {
	return &naming{
		field: field, namespace: func(string) int64 { return n.ID },
		held: func(m *merger, key string) string { return m.heldLabel(n.ID, number(key)) },
		holder: func(m *merger, _, label string) string {
			id, _ := m.holderOf(n.ID, label)
			return id
		},
	}
}

// bind stores a binding in both directions, and reports whether that changed either.
func (m *merger) bind(b name.Binding) bool {
	old, found := m.tx.BindingOf(b.NamespaceID, b.ID)
	same := found && old.Key == b.Key && old.Spelling == b.Spelling && old.CreatedAt.Equal(b.CreatedAt) && old.ReleasedAt.Equal(b.ReleasedAt)
	if same && b.ReleasedAt.IsZero() {
		holder, bound := m.tx.Binding(b.Key)
		same = bound && holder.ID == b.ID
	}
	if !same {
		m.tx.ReplaceBinding(b)
		m.rewritten++
	}
	return !same
}

// bindOwn is bind for Jaunt's own names, whose times no record holds. It returns the labels that it concerned.
func (m *merger) bindOwn(b name.Binding, at time.Time, released bool) (labels []string) {
	old, found := m.tx.BindingOf(b.NamespaceID, b.ID)
	if b.CreatedAt = at; found && old.Key == b.Key {
		b.CreatedAt = old.CreatedAt
	}
	if released {
		b.ReleasedAt = cmp.Or(old.ReleasedAt, at, m.now)
	}
	if !m.bind(b) {
		return nil
	}
	for _, bound := range []name.Binding{old, b} {
		if bound.Folded != "" {
			labels = append(labels, bound.Label())
		}
	}
	return labels
}

func nameKinds() []*kind { return []*kind{namespaceKind(), bindingKind()} }

func bindingRef(namespaceID, id int64) region.Ref {
	return region.Ref{Kind: "name", Key: JoinKey(text(namespaceID), text(id))}
}

func bindingIDs(key string) (namespaceID, id int64) {
	first, second := cutKey(key)
	return number(first), number(second)
}

func bindingKind() *kind {
	namespace := func(key string) int64 {
		id, _ := bindingIDs(key)
		return id
	}
	return &kind{
		name: "name", table: bindingsTable, fresh: true,
		keyOf: func(rowKey string, _ Columns) string {
			// Handles and usernames travel with their spaces and accounts.
			if namespace(rowKey) < name.FirstNamespaceID {
				return ""
			}
			return rowKey
		},
		describe: func(_ string, v region.Values) {
			v["name"] = name.Key{Type: v["type"], Folded: v["folded"]}.Label()
			delete(v, "type")
			delete(v, "folded")
		},
		show: showBinding,
		naming: &naming{
			field: "name", namespace: namespace,
			held: func(m *merger, key string) string { return m.heldLabel(bindingIDs(key)) },
			holder: func(m *merger, key, label string) string {
				if id, found := m.holderOf(namespace(key), label); found {
					return JoinKey(text(namespace(key)), id)
				}
				return ""
			},
			fallback: func(label, suffix string) string {
				nameType, folded, _ := strings.Cut(label, " ")
				return nameType + " " + shorten(folded, maxNameBytes, maxNameBytes) + suffix
			},
			lost: func(m *merger, r *region.Record, wanted, given string) {
				namespaceID, id := bindingIDs(r.Key)
				m.tell(m.lostName(region.Conflict{Contest: region.OverName, Subject: id, NamespaceID: namespaceID}, r, wanted, given))
			},
		},
	}
}

// lostName completes a conflict over a label, and returns what tells it from others over the same thing.
func (m *merger) lostName(c region.Conflict, r *region.Record, wanted, given string) (region.Conflict, string) {
	lost := bindingOf(0, 0, wanted, r.Fields[spelling].Value)
	c.Wanted, c.Given = lost.Text(), name.KeyOf(0, given).Folded
	return c, text(r.Fields[kinds[r.Kind].naming.field].Clock)
}

func showBinding(m *merger, r *region.Record) {
	v := r.Values()
	namespaceID, id := bindingIDs(r.Key)
	wanted := v["name"]
	if v["released_at"] != "" {
		wanted = ""
	}
	m.award(r, wanted, func(given string) {
		b := bindingOf(namespaceID, id, cmp.Or(given, v["name"]), v[spelling])
		b.CreatedAt, b.ReleasedAt = micros(v["created_at"]), micros(v["released_at"])
		m.bind(b)
	})
}

// namespaceKind is keyed by ID, since two regions may give one name to namespaces that fold differently.
func namespaceKind() *kind {
	shown := func(m *merger, key string) Row {
		if rows := m.tx.Table(namespacesTable).Where("id", number(key)); len(rows) > 0 {
			return rows[0]
		}
		return Row{}
	}
	k := &kind{
		name: "namespace", table: namespacesTable,
		keyOf:    func(_ string, row Columns) string { return row["id"] },
		keyField: "name", rowOf: shown,
		naming: &naming{
			field:    "name",
			held:     func(m *merger, key string) string { return shown(m, key).Key },
			holder:   func(m *merger, _, name string) string { return m.tx.Table(namespacesTable).Get(name)["id"] },
			fallback: func(name, suffix string) string { return shorten(name, maxNamespaceBytes, maxNamespaceBytes) + suffix },
			lost: func(m *merger, r *region.Record, wanted, given string) {
				id := number(r.Key)
				m.tell(region.Conflict{Contest: region.OverNamespace, Subject: id, NamespaceID: id, Wanted: wanted, Given: given}, wanted)
			},
		},
	}
	k.show = func(m *merger, r *region.Record) {
		row := k.columns(m, r)
		m.award(r, row["name"], func(given string) {
			names := []string{given}
			if former := shown(m, r.Key).Key; former != "" && former != given {
				m.put(namespacesTable, former, nil)
				names = append(names, former)
			}
			if m.put(namespacesTable, given, row) {
				m.announce(change.Change{Kind: change.NamespaceMerged, ID: number(r.Key), Names: names})
			}
		})
	}
	return k
}
