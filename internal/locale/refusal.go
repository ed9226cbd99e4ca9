package locale

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Services refuse in English, which the API passes on and receipts store. So a page knows a refusal by its wording.

// wording is a key of a catalog's refusals, whose fmt verbs stand for what varies.
type wording struct {
	pattern     *regexp.Regexp
	translation string
}

var (
	verb         = regexp.MustCompile(`%[dqsvU]`)
	verbPatterns = map[string]string{"%d": `(\d+)`, "%q": `["'](.*)["']`}
)

func patternOf(format string) string {
	return verb.ReplaceAllStringFunc(regexp.QuoteMeta(format), func(v string) string { return cmp.Or(verbPatterns[v], `(.*)`) })
}

// fill lets a translation leave all the values out, which fmt would report as a mistake.
func (w wording) fill(found []string) string {
	if !strings.Contains(w.translation, "%") {
		return w.translation
	}
	values := make([]any, len(found))
	for i, text := range found {
		values[i] = text
	}
	return fmt.Sprintf(w.translation, values...)
}

var wordings = sync.OnceValue(func() (all [Count][]wording) {
	for l, c := range catalogs() {
		// The longer of two that fit says more.
		for _, english := range slices.SortedFunc(maps.Keys(c.Refusals), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
			all[l] = append(all[l], wording{regexp.MustCompile(`(?s)^` + patternOf(english) + `$`), c.Refusals[english]})
		}
	}
	return all
})

// Refusal makes a sentence of a fault's detail. One that the catalog lacks stays English, so that its cause is not lost.
func (l Language) Refusal(detail string) (sentence string, in Language) {
	if l != English {
		for _, w := range wordings()[l] {
			if match := w.pattern.FindStringSubmatch(detail); match != nil {
				return w.fill(match[1:]), l
			}
		}
	}
	first, size := utf8.DecodeRuneInString(detail)
	return string(unicode.ToUpper(first)) + detail[size:] + ".", English
}
