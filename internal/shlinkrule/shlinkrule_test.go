package shlinkrule_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/shlinkrule"
)

const target = "https://example.com/a"

func is(kind, value string) shlinkrule.Condition {
	return shlinkrule.Condition{Type: kind, MatchValue: &value}
}

func when(conditions ...shlinkrule.Condition) []shlinkrule.Rule {
	return []shlinkrule.Rule{{LongURL: target, Priority: 1, Conditions: conditions}}
}

// stored passes rules through JSON, as the store does.
func stored(t *testing.T, rules []rule.Rule) (again []rule.Rule) {
	encoded, err := json.Marshal(rules)
	if err == nil {
		err = json.Unmarshal(encoded, &again)
	}
	if err != nil {
		t.Fatal(err)
	}
	return again
}

func TestPostedRulesComeBackEqual(t *testing.T) {
	cases := [][]shlinkrule.Rule{
		{},
		when(is("language", "en-UK"), shlinkrule.Condition{Type: "any-value-query-param", MatchKey: new("foo")}),
		when(shlinkrule.Condition{Type: "query-param", MatchKey: new("hello"), MatchValue: new("world")},
			shlinkrule.Condition{Type: "valueless-query-param", MatchKey: new("foo")}, is("device", "ios")),
		when(is("before-date", "2030-01-02T15:04:05+02:00"), is("after-date", "2026-01-02T15:04:05+00:00")),
		when(is("geolocation-city-name", "São Paulo"), is("geolocation-country-code", "BR")),
	}
	for kind, values := range map[string]string{
		"device":     "android ios mobile windows macos linux chromeos desktop",
		"browser":    "chrome firefox edge safari opera android_browser",
		"ip-address": "1.2.3.4 1.2.3.0/24 1.2.3.* 1.2.*.4 2001:db8::/32",
	} {
		for value := range strings.FieldsSeq(values) {
			cases = append(cases, when(is(kind, value)))
		}
	}
	for i, posted := range cases {
		rules, err := shlinkrule.ToJaunt(posted)
		if shown, hidden := shlinkrule.FromJaunt(stored(t, rules)); err != nil || hidden != 0 || !reflect.DeepEqual(shown, posted) {
			t.Errorf("case %d came back as %+v, with %d hidden: %v", i, shown, hidden, err)
		}
	}
}

func TestTranslatedRulesMatchAsInShlink(t *testing.T) {
	for _, c := range []struct {
		condition shlinkrule.Condition
		yes, no   rule.Visitor
	}{
		{is("device", "mobile"), rule.Visitor{Agent: agent.Agent{OS: "iOS", Device: "tablet"}}, rule.Visitor{Agent: agent.Agent{OS: "macOS"}}},
		{is("language", "en"), rule.Visitor{AcceptLanguage: "en-UK"}, rule.Visitor{AcceptLanguage: "en;q=0.5"}},
		{shlinkrule.Condition{Type: "valueless-query-param", MatchKey: new("a")}, rule.Visitor{Query: "a"}, rule.Visitor{Query: "a=1"}},
		{shlinkrule.Condition{Type: "any-value-query-param", MatchKey: new("a")}, rule.Visitor{Query: "a=1"}, rule.Visitor{Query: "b=1"}},
	} {
		rules, err := shlinkrule.ToJaunt(when(c.condition))
		if err != nil {
			t.Fatal(err)
		}
		if matcher, _ := rule.Compile("", &rules[0]); !matcher.Matches(&c.yes) || matcher.Matches(&c.no) {
			t.Errorf("%s matches the wrong visitors", c.condition.Type)
		}
	}
}

func TestRefusals(t *testing.T) {
	for cause, posted := range map[string][]shlinkrule.Rule{
		"rule 1: longUrl":           {{LongURL: "invalid"}},
		"not a type of condition":   when(is("invalid", "foo")),
		`"tablet" is not one of`:    when(is("device", "tablet")),
		`"brave" is not one of`:     when(is("browser", "brave")),
		`rule 1: "x" is not an add`: when(is("ip-address", "x")),
		"CIDR range, or an IPv4":    when(is("ip-address", "1.1.1.1-1.1.1.9")),
		"a country's code":          when(is("geolocation-country-code", "not a country")),
		"is not a date":             when(is("after-date", "soon")),
		"needs a name":              when(is("query-param", "x")),
		"needs a matchValue":        when(shlinkrule.Condition{Type: "query-param", MatchKey: new("a")}),
		"nobody could match":        when(is("device", "ios"), is("device", "android")),
		"the limit is 100":          make([]shlinkrule.Rule, 101),
	} {
		_, err := shlinkrule.ToJaunt(posted)
		if !fault.Is(err, fault.Invalid) || fault.From(err).Field != "redirectRules" || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	if rules, err := shlinkrule.ToJaunt(when()); err != nil || len(rules) != 0 {
		t.Errorf("a rule without conditions gave %v, %v", rules, err)
	}
}

func TestListsBecomeSeveralRulesAndTheRestIsHidden(t *testing.T) {
	many := strings.Fields("DE FR IT ES PT NL BE AT CH PL CZ")
	shown, hidden := shlinkrule.FromJaunt([]rule.Rule{
		{When: rule.Conditions{Country: []string{"DE"}, Days: []string{"mon"}}},
		{When: rule.Conditions{OS: []string{"ios", "HarmonyOS"}}},
		{When: rule.Conditions{Country: many, City: many}},
		{When: rule.Conditions{OS: []string{"ios", "Windows", "android"}, Country: []string{"DE", "FR"}}},
	})
	var got []string
	for _, r := range shown {
		got = append(got, fmt.Sprint(r.Priority, *r.Conditions[0].MatchValue, *r.Conditions[1].MatchValue))
	}
	if want := "1mobileDE 2mobileFR 3windowsDE 4windowsFR"; strings.Join(got, " ") != want || hidden != 3 {
		t.Errorf("got %v with %d hidden", got, hidden)
	}
}

func FuzzToJaunt(f *testing.F) {
	f.Add("query-param", "a", "b")
	f.Add("after-date", "", "2026-01-02T15:04:05.5Z")
	f.Add("device", "", "mobile")
	f.Fuzz(func(t *testing.T, kind, key, value string) {
		rules, err := shlinkrule.ToJaunt(when(shlinkrule.Condition{Type: kind, MatchKey: &key, MatchValue: &value}))
		if err != nil {
			return
		}
		shown, _ := shlinkrule.FromJaunt(stored(t, rules))
		again, err := shlinkrule.ToJaunt(shown)
		if twice, _ := shlinkrule.FromJaunt(again); err != nil || len(shown) != 1 || !reflect.DeepEqual(shown, twice) {
			t.Errorf("%+v became %+v: %v", shown, twice, err)
		}
	})
}
