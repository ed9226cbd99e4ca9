package locale

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"
)

func TestCatalogsHoldEveryPhraseAndNoOther(t *testing.T) {
	s := readSource(t)
	for _, file := range s.computed {
		t.Errorf("%s gives locale.Say a text that is not a literal", file)
	}
	for _, l := range All[English+1:] {
		translations := catalogs()[l].Phrases
		for english, file := range s.phrases {
			if translations[english] == "" {
				t.Errorf("%s lacks %q, of %s", l, english, file)
			}
		}
		for english, translation := range translations {
			if s.phrases[english] == "" {
				t.Errorf("%s holds %q, which nothing says", l, english)
			}
			var values []any
			for _, v := range verb.FindAllString(english, -1) {
				if v == "%d" {
					values = append(values, 7)
				} else {
					values = append(values, "seven")
				}
			}
			if got := fmt.Sprintf(translation, values...); strings.Contains(got, "%!") {
				t.Errorf("%s does not fit the values of %q: %s", l, english, got)
			}
		}
	}
}

func TestTemplatesHoldNoBareText(t *testing.T) {
	action := regexp.MustCompile(`(?s)\{\{.*?\}\}|Jaunt|https://\S+`)
	for file, text := range readSource(t).templates {
		if file == "api/reference.html" {
			continue
		}
		check := func(shown string) {
			if strings.ContainsFunc(shown, unicode.IsLetter) {
				t.Errorf("%s shows %q without {{t}}", file, shown)
			}
		}
		tokens := html.NewTokenizer(strings.NewReader(action.ReplaceAllStringFunc(text, func(found string) string {
			if strings.HasSuffix(found, `"`) {
				return `"`
			}
			return ""
		})))
		for within := ""; tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			if token.Type == html.TextToken && within != "style" && within != "code" {
				check(token.Data)
			}
			if within = ""; token.Type == html.StartTagToken {
				within = token.Data
			}
			for _, a := range token.Attr {
				if slices.Contains([]string{"alt", "aria-label", "placeholder", "title"}, a.Key) {
					check(a.Val)
				}
			}
		}
	}
}

// behindForms starts the names of the files whose faults the forms show.
var behindForms = []string{
	"web/", "signin/", "password/", "oidc/", "anonymous/", "destination/", "text/", "account/newcomer.go", "account/username.go",
	"space/join.go", "review/report.go", "link/short_url.go", "store/",
}

// neverOnAPage are faults of those files that only the API gives, or that a page puts in its own words.
var neverOnAPage = []string{
	"the pass has expired", "this account has reached the limit of %d invitations a day", "only an invitation to a space has a role",
	"there is no open invitation %d", "a visitor cannot sign in; make the account a member first",
}

// fits takes the verbs of a wording of the source for any text, since a catalog may spell their values out.
func fits(wording string) *regexp.Regexp {
	return regexp.MustCompile(verb.ReplaceAllLiteralString(regexp.QuoteMeta(wording), ".*"))
}

func fixedBytes(wording string) int { return len(verb.ReplaceAllLiteralString(wording, "")) }

func TestCatalogsHoldTheRefusalsOfForms(t *testing.T) {
	s := readSource(t)
	for _, l := range All[English+1:] {
		keys := slices.Sorted(maps.Keys(catalogs()[l].Refusals))
		if first := slices.Sorted(maps.Keys(catalogs()[English+1].Refusals)); !slices.Equal(keys, first) {
			t.Errorf("%s and %s hold different refusals", l, English+1)
		}
		for detail, file := range s.details {
			shown := slices.ContainsFunc(behindForms, func(start string) bool { return strings.HasPrefix(file, start) })
			whole := regexp.MustCompile("^" + fits(detail).String() + "$")
			if shown && !slices.Contains(neverOnAPage, detail) && !slices.ContainsFunc(keys, whole.MatchString) {
				t.Errorf("%s lacks the refusal %q, of %s", l, detail, file)
			}
		}
		for _, english := range keys {
			detail := strings.NewReplacer("%d", "7", "%q", `"x"`, "%s", "x", "%v", "x", "%U", "U+0007").Replace(english)
			if got, in := l.Refusal(detail); in != l || got == "" || strings.Contains(got, "%!") {
				t.Errorf("%s makes %q of %q", l, got, detail)
			}
		}
	}
}

// A detail may be put together from several strings, so one that spells a third of it counts.
func TestCatalogsHoldNoRefusalThatIsGone(t *testing.T) {
	unused := maps.Clone(catalogs()[English+1].Refusals)
	for wording := range readSource(t).wordings {
		size := fixedBytes(wording)
		if size < 12 || size > 200 {
			continue
		}
		longest := slices.MaxFunc(verb.Split(wording, -1), func(a, b string) int { return len(a) - len(b) })
		maps.DeleteFunc(unused, func(english, _ string) bool {
			return strings.Contains(english, longest) && 3*size >= fixedBytes(english) && fits(wording).MatchString(english)
		})
	}
	for english := range unused {
		t.Errorf("no service refuses with %q", english)
	}
}

func TestRefusal(t *testing.T) {
	for _, c := range []struct {
		asked        Language
		detail, want string
		in           Language
	}{
		{English, "there is no such page", "There is no such page.", English},
		{SimplifiedChinese, `the username "Password" is taken`, "用户名“Password”已被占用。", SimplifiedChinese},
		{TraditionalChinese, `there is no link "100%s"`, "找不到連結「100%s」。", TraditionalChinese},
		{SimplifiedChinese, "this key has reached the limit of 5 calls in 60 s", "请求过于频繁，每 60 秒最多 5 次。", SimplifiedChinese},
		{TraditionalChinese, "the moon is full", "The moon is full.", English},
	} {
		if got, in := c.asked.Refusal(c.detail); got != c.want || in != c.in {
			t.Errorf("%q in %s is %q in %s, want %q in %s", c.detail, c.asked, got, in, c.want, c.in)
		}
	}
}
