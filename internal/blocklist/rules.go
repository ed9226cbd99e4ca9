package blocklist

import (
	"regexp"
	"slices"
	"strings"
)

// rules are the entries of one action.
type rules struct {
	action Action
	// ids has the entry of each host and prefix.
	ids map[key]int64
	// marks counts each host's prefixes.
	marks    map[key]int
	patterns []pattern
}

type pattern struct {
	id       int64
	source   string
	compiled *regexp.Regexp
	// needs is a text, in lower case, that is in every match. Looking for it costs far less than the pattern.
	needs string
}

func newRules(action Action) *rules {
	return &rules{action: action, ids: map[key]int64{}, marks: map[key]int{}}
}

func (r *rules) size() int { return len(r.ids) + len(r.patterns) }

func (r *rules) holds(k key) bool { return r.ids[k] != 0 }

func keyOf(rule Rule) key {
	if rule.Kind == Host {
		return hostSeed.with(rule.Value)
	}
	return prefixSeed.with(rule.Value)
}

// put and remove may be repeated.
func (r *rules) put(id int64, rule Rule) {
	r.remove(rule)
	switch rule.Kind {
	case Pattern:
		// It compiled before it was stored.
		if compiled, err := compile(rule.Value); err == nil {
			r.patterns = append(r.patterns, pattern{id, rule.Value, compiled, neededText(treeOf(rule.Value))})
		}
	case Prefix:
		r.marks[markOf(rule.Value)]++
		r.ids[keyOf(rule)] = id
	case Host:
		r.ids[keyOf(rule)] = id
	}
}

func (r *rules) remove(rule Rule) {
	if rule.Kind == Pattern {
		r.patterns = slices.DeleteFunc(r.patterns, func(p pattern) bool { return p.source == rule.Value })
		return
	}
	if mark := markOf(rule.Value); rule.Kind == Prefix && r.holds(keyOf(rule)) {
		if r.marks[mark]--; r.marks[mark] == 0 {
			delete(r.marks, mark)
		}
	}
	delete(r.ids, keyOf(rule))
}

// looksPastHost reports whether the path or the query can make a difference.
func (r *rules) looksPastHost(s *subject) bool { return len(r.patterns) > 0 || r.marks[s.mark] > 0 }

func (r *rules) matchHost(s *subject) (Match, bool) {
	host, found := findHost(s.Host, r.holds)
	return r.match(Host, host), found
}

func (r *rules) matchPage(s *subject) (Match, bool) {
	if r.marks[s.mark] > 0 && (s.Web || r.action == Block) {
		if prefix, found := findPrefix(s.page(), false, r.holds); found {
			return r.match(Prefix, prefix), true
		}
	}
	if len(r.patterns) == 0 {
		return Match{}, false
	}
	spellings := s.spellings()
	if r.action == Allow {
		spellings = spellings[:1]
	}
	lower := strings.ToLower(strings.Join(spellings, " "))
	for _, p := range r.patterns {
		if strings.Contains(lower, p.needs) && slices.ContainsFunc(spellings, p.compiled.MatchString) {
			return Match{Rule: Rule{r.action, Pattern, p.source}, EntryID: p.id}, true
		}
	}
	return Match{}, false
}

func (r *rules) match(kind Kind, value string) Match {
	rule := Rule{r.action, kind, value}
	return Match{Rule: rule, EntryID: r.ids[keyOf(rule)]}
}
