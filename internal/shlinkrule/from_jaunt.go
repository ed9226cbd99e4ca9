package shlinkrule

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/rule"
)

const dateLayout = "2006-01-02T15:04:05.999999999-07:00"

// FromJaunt gives the rules that Shlink can express, never nil, and counts the hidden ones that it cannot. Whoever
// stores the answer in place of the rules loses those. Shlink has no "or", so a rule with lists becomes several rules.
func FromJaunt(rules []rule.Rule) (shown []Rule, hidden int) {
	shown = []Rule{}
	for i := range rules {
		// Each later rule keeps a place, so that the answer can be posted back.
		room := max(1, rule.MaxRules-len(shown)-(len(rules)-i-1))
		combinations := combine(choicesOf(&rules[i]), room)
		if len(combinations) == 0 {
			hidden++
		}
		for _, conditions := range combinations {
			shown = append(shown, Rule{LongURL: rules[i].URL, Priority: len(shown) + 1, Conditions: conditions})
		}
	}
	return shown, hidden
}

// choice holds if any of its conditions does. An empty one stands for what Shlink cannot express.
type choice []Condition

// combine takes one condition of each choice, in every way. It gives nothing if there are more ways than room.
func combine(choices []choice, room int) [][]Condition {
	combinations := [][]Condition{{}}
	for _, options := range choices {
		if len(combinations)*len(options) > room {
			return nil
		}
		var longer [][]Condition
		for _, start := range combinations {
			for _, option := range options {
				longer = append(longer, append(slices.Clip(start), option))
			}
		}
		combinations = longer
	}
	return combinations
}

func choicesOf(r *rule.Rule) (choices []choice) {
	add := func(kind string, entries []string, values func([]string) []string) {
		if entries == nil {
			return
		}
		var options choice
		for _, value := range values(entries) {
			options = append(options, Condition{Type: kind, MatchValue: &value})
		}
		choices = append(choices, options)
	}
	for _, c := range append([]rule.Conditions{r.When}, r.And...) {
		if c.Device != nil || c.Region != nil || c.Referrer != nil || c.Days != nil || c.Hours != nil ||
			slices.ContainsFunc(c.Address, isSpan) {
			return []choice{nil}
		}
		add(Device, c.OS, func(names []string) []string { return valuesOf(devices, names) })
		add(Browser, c.Browser, func(names []string) []string { return valuesOf(browsers, names) })
		add(Language, c.Language, slices.Clone)
		add(CountryCode, c.Country, slices.Clone)
		add(CityName, c.City, slices.Clone)
		add(IPAddress, c.Address, slices.Clone)
		for _, key := range slices.Sorted(maps.Keys(c.Query)) {
			choices = append(choices, parameterChoice(key, c.Query[key]))
		}
		add(AfterDate, dateOf(c.After), slices.Clone)
		add(BeforeDate, dateOf(c.Before), slices.Clone)
	}
	return choices
}

// valuesOf covers exactly the names with Shlink's values, or gives none.
func valuesOf(terms []term, names []string) (values []string) {
	left := map[string]bool{}
	for _, name := range names {
		left[fold(name)] = true
	}
	for _, t := range terms {
		if slices.ContainsFunc(t.names, func(name string) bool { return !left[fold(name)] }) {
			continue
		}
		values = append(values, t.value)
		for _, name := range t.names {
			delete(left, fold(name))
		}
	}
	if len(left) > 0 {
		return nil
	}
	return values
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }

func parameterChoice(key string, values []string) (options choice) {
	if len(values) == 0 {
		return choice{{Type: AnyValueParam, MatchKey: &key}}
	}
	for _, value := range values {
		if value == "" {
			options = append(options, Condition{Type: ValuelessParam, MatchKey: &key})
		} else {
			options = append(options, Condition{Type: QueryParam, MatchKey: &key, MatchValue: &value})
		}
	}
	return options
}

func dateOf(at *time.Time) []string {
	if at == nil {
		return nil
	}
	return []string{at.Format(dateLayout)}
}
