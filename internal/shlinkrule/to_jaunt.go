package shlinkrule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/text"
)

// Field is the Field of every refusal, which is what Shlink lists in invalidElements.
const Field = "redirectRules"

// ToJaunt checks rules and translates them. A rule without conditions never matches, and is left out. Each condition
// becomes a group of its own, so that FromJaunt finds their order again. An error is an Invalid *fault.Error.
func ToJaunt(rules []Rule) ([]rule.Rule, error) {
	if len(rules) > rule.MaxRules {
		return nil, refuse(fmt.Sprintf("there are %d rules; the limit is %d", len(rules), rule.MaxRules))
	}
	translated := make([]rule.Rule, 0, len(rules))
	for i := range rules {
		r, matchable, err := rules[i].Translate()
		if err != nil {
			return nil, refuse(fmt.Sprintf("rule %d: %v", i+1, err))
		}
		if matchable {
			translated = append(translated, r)
		}
	}
	return translated, nil
}

func refuse(detail string) error { return fault.New(fault.Invalid, "invalid_rules", detail).On(Field) }

// Translate is ToJaunt for one rule, which is not matchable if it has no conditions.
func (r *Rule) Translate() (translated rule.Rule, matchable bool, err error) {
	if _, err := destination.Clean(r.LongURL); err != nil {
		return translated, false, fmt.Errorf("longUrl: %w", err)
	}
	if len(r.Conditions) == 0 {
		return translated, false, nil
	}
	translated.URL = r.LongURL
	for i, c := range r.Conditions {
		group, err := c.translate()
		if err != nil {
			return translated, false, fmt.Errorf("condition %d: %w", i+1, err)
		}
		if i == 0 {
			translated.When = group
		} else {
			translated.And = append(translated.And, group)
		}
	}
	if _, err := rule.Compile("", &translated); err != nil {
		// The path would name Jaunt's fields, which the caller never wrote.
		refusal := fault.From(err)
		return translated, false, errors.New(strings.TrimPrefix(refusal.Detail, refusal.Field+": "))
	}
	return translated, true, nil
}

func (c Condition) translate() (group rule.Conditions, err error) {
	key, value := orEmpty(c.MatchKey), orEmpty(c.MatchValue)
	switch c.Type {
	case Device:
		group.OS, err = namesOf(devices, value)
	case Browser:
		group.Browser, err = namesOf(browsers, value)
	case Language:
		group.Language = []string{value}
	case IPAddress:
		if group.Address = []string{value}; isSpan(value) {
			err = fmt.Errorf("%q is not an address, a CIDR range, or an IPv4 address with * for an octet", text.Excerpt(value))
		}
	case CountryCode:
		group.Country = []string{value}
	case CityName:
		group.City = []string{value}
	case QueryParam:
		if group.Query = map[string][]string{key: {value}}; value == "" {
			err = errors.New("query-param needs a matchValue; valueless-query-param is for an empty one")
		}
	case AnyValueParam:
		group.Query = map[string][]string{key: {}}
	case ValuelessParam:
		group.Query = map[string][]string{key: {""}}
	case BeforeDate:
		group.Before, err = ParseDate(value)
	case AfterDate:
		group.After, err = ParseDate(value)
	default:
		err = fmt.Errorf("%q is not a type of condition", text.Excerpt(c.Type))
	}
	return group, err
}

func orEmpty(value *string) string {
	if value == nil {
		return ""
	}
	return *value
}

// isSpan finds FIRST-LAST, which only Jaunt knows.
func isSpan(address string) bool { return strings.Contains(address, "-") }

func namesOf(terms []term, value string) ([]string, error) {
	known := make([]string, len(terms))
	for i, t := range terms {
		if known[i] = t.value; t.value == value {
			return slices.Clone(t.names), nil
		}
	}
	return nil, fmt.Errorf("%q is not one of %s", text.Excerpt(value), strings.Join(known, ", "))
}

// ParseDate reads the forms of ISO 8601 that clients send. Without an offset, the time is in UTC.
func ParseDate(value string) (*time.Time, error) {
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", time.DateTime, time.DateOnly,
	} {
		if at, err := time.Parse(layout, value); err == nil {
			// Parse takes offsets that cannot be stored.
			if _, err := at.MarshalJSON(); err == nil {
				return &at, nil
			}
		}
	}
	return nil, fmt.Errorf("%q is not a date such as 2026-01-02T15:04:05+00:00", text.Excerpt(value))
}
