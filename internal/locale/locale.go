// Package locale chooses the language of a page or a letter, and translates the server's own words into it.
package locale

import (
	"context"
	"time"
)

// Language indexes All. The zero value is English, in which the source is written.
type Language uint8

const (
	English Language = iota
	SimplifiedChinese
	TraditionalChinese
	// Count sizes the arrays that hold one of a thing for each language.
	Count
)

var All = [Count]Language{English, SimplifiedChinese, TraditionalChinese}

var languages = [Count]struct{ tag, name, timeLayout string }{
	English:            {"en", "English", "2 January 2006, 15:04 UTC"},
	SimplifiedChinese:  {"zh-Hans", "简体中文", "2006年1月2日 15:04 (UTC)"},
	TraditionalChinese: {"zh-Hant", "繁體中文", "2006年1月2日 15:04 (UTC)"},
}

// String is the BCP 47 tag.
func (l Language) String() string { return languages[l].tag }

// Name is what the language calls itself.
func (l Language) Name() string { return languages[l].name }

// Time writes a moment in UTC.
func (l Language) Time(t time.Time) string { return t.UTC().Format(languages[l].timeLayout) }

// Parse takes only the tags that String gives.
func Parse[Text string | []byte](tag Text) (Language, bool) {
	for _, l := range All {
		if string(tag) == l.String() {
			return l, true
		}
	}
	return English, false
}

type contextKey struct{}

// With has the letters that a request causes written in the language.
func With(ctx context.Context, l Language) context.Context {
	return context.WithValue(ctx, contextKey{}, l)
}

// From is English unless With has said otherwise.
func From(ctx context.Context) Language {
	l, _ := ctx.Value(contextKey{}).(Language)
	return l
}
