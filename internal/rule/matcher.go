package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	MaxRules   = 100
	maxGroups  = 10
	maxEntries = 1000
	// maxEntry is in characters.
	maxEntry = 255
)

// Matcher is a rule made ready for visits.
type Matcher []condition

type condition struct {
	name   string
	wanted []string
	holds  func(*Visitor) bool
	// found says what the visitor has instead.
	found func(*Visitor) string
}

// Compile refuses a rule that nobody could match. The path, such as "rules.0", starts the names of its fields.
func Compile(path string, r *Rule) (Matcher, error) {
	if len(r.And) > maxGroups {
		return nil, refuse(path+".and", fmt.Errorf("it has %d entries; the limit is %d", len(r.And), maxGroups))
	}
	b := builder{possible: map[string]map[string]bool{}}
	for i, group := range r.groups() {
		if b.path = path + ".when"; i > 0 {
			b.path = fmt.Sprintf("%s.and.%d", path, i-1)
		}
		before := len(b.conditions)
		b.addAgent(&group)
		b.addPlace(&group)
		b.addRequest(&group)
		b.addTime(&group)
		if b.err == nil && len(b.conditions) == before {
			b.err = refuse(b.path, errors.New("it has no condition; the link's url is for everyone whom no rule matches"))
		}
	}
	return b.conditions, b.err
}

func (m Matcher) Matches(v *Visitor) bool { return m.firstUnmet(v) == nil }

// Why says in a sentence why the visitor matches or does not.
func (m Matcher) Why(v *Visitor) string {
	if unmet := m.firstUnmet(v); unmet != nil {
		return fmt.Sprintf("%s, but the rule wants %s", unmet.describe(v), text.Excerpt(strings.Join(unmet.wanted, " or ")))
	}
	met := make([]string, len(m))
	for i := range m {
		met[i] = m[i].describe(v)
	}
	return strings.Join(slices.Compact(met), ", and ")
}

func (m Matcher) firstUnmet(v *Visitor) *condition {
	for i := range m {
		if !m[i].holds(v) {
			return &m[i]
		}
	}
	return nil
}

// subjects word the conditions whose names are plural.
var subjects = map[string]string{"days": "day", "hours": "time"}

func (c *condition) describe(v *Visitor) string {
	if found := c.found(v); found != "" {
		return cmp.Or(subjects[c.name], c.name) + " is " + text.Excerpt(found)
	}
	return c.name + " is unknown"
}

// builder keeps the first refusal.
type builder struct {
	path       string
	conditions []condition
	// possible holds, for a trait, the values that the lists so far leave.
	possible map[string]map[string]bool
	// after and before are the tightest bounds so far.
	after, before *time.Time
	err           error
}

func (b *builder) fail(field string, cause error) {
	if b.err == nil {
		b.err = refuse(b.path+"."+field, cause)
	}
}

func refuse(path string, cause error) error {
	return fault.New(fault.Invalid, "invalid_rules", fmt.Sprintf("%s: %v", path, cause)).On(path)
}

// addList adds a condition that holds if any entry does. A list that is absent adds none.
func addList[T any](b *builder, name string, entries []string, parse func(string) (T, error),
	holds func(T, *Visitor) bool, found func(*Visitor) string,
) {
	switch {
	case entries == nil:
		return
	case len(entries) == 0:
		b.fail(name, errors.New("the list is empty, so nobody could match it"))
	case len(entries) > maxEntries:
		b.fail(name, fmt.Errorf("it has %d entries; the limit is %d", len(entries), maxEntries))
		return
	}
	parsed := make([]T, len(entries))
	for i, entry := range entries {
		err := text.Line("an entry", entry, maxEntry)
		if err == nil {
			parsed[i], err = parse(entry)
		}
		if err != nil {
			b.fail(name, err)
		}
	}
	b.conditions = append(b.conditions, condition{name: name, wanted: entries, found: found, holds: func(v *Visitor) bool {
		return slices.ContainsFunc(parsed, func(entry T) bool { return holds(entry, v) })
	}})
}

// addNames is addList for a text of the visitor's that must equal an entry, in any case.
func (b *builder) addNames(name string, entries []string, parse func(string) (string, error), of func(*Visitor) string) {
	addList(b, name, entries, parse, func(entry string, v *Visitor) bool { return strings.EqualFold(entry, of(v)) }, of)
	narrow(b, name, name, entries, parse)
}

// narrow refuses a list that shares no entry with the rule's earlier lists about a trait of which a visitor has one.
func narrow[T any](b *builder, name, trait string, entries []string, parse func(string) (T, error)) {
	if entries == nil || b.err != nil {
		return
	}
	earlier, narrowed := b.possible[trait]
	left := map[string]bool{}
	for _, entry := range entries {
		parsed, _ := parse(entry)
		if value := strings.ToLower(fmt.Sprint(parsed)); !narrowed || earlier[value] {
			left[value] = true
		}
	}
	if b.possible[trait] = left; len(left) == 0 {
		b.fail(name, errors.New("it shares no entry with the rule's earlier list, so nobody could match both"))
	}
}

func notA(entry, kind string) error { return fmt.Errorf("%q is not %s", text.Excerpt(entry), kind) }
