package locale

import (
	"bytes"
	"hash/maphash"
	"net/http"
	"strings"
	"sync/atomic"

	"golang.org/x/text/language"
)

const (
	// Cookie holds the tag of a chosen language. The dashboard's script sets it too.
	Cookie = "jaunt_lang"
	// Parameter chooses a language on the pages below /-/.
	Parameter = "lang"
	// Vary names the headers that Choose reads.
	Vary = "Accept-Language, Cookie"

	cookieSeconds = 365 * 24 * 60 * 60
	// maxAcceptBytes holds dozens of languages.
	maxAcceptBytes = 256
)

// Choose takes the Cookie and Accept-Language headers. It allocates only for an Accept-Language that it has not seen lately.
func Choose(cookies, acceptLanguage []byte) Language {
	for pair := range bytes.SplitSeq(cookies, []byte(";")) {
		if tag, found := bytes.CutPrefix(bytes.TrimSpace(pair), []byte(Cookie+"=")); found {
			if l, known := Parse(tag); known {
				return l
			}
		}
	}
	return accepted(acceptLanguage)
}

// Of is Choose for a request of net/http's.
func Of(r *http.Request) Language {
	return Choose([]byte(strings.Join(r.Header.Values("Cookie"), ";")), []byte(r.Header.Get("Accept-Language")))
}

// Adopt is like Of, but lets the Parameter go first, and keeps that choice in the Cookie. Its path is the one
// that the dashboard uses, or the browser would keep two.
func Adopt(w http.ResponseWriter, r *http.Request, basePath string) Language {
	l, chosen := Parse(r.URL.Query().Get(Parameter))
	if !chosen {
		return Of(r)
	}
	http.SetCookie(w, &http.Cookie{Name: Cookie, Value: l.String(), Path: basePath + "/", MaxAge: cookieSeconds, SameSite: http.SameSiteLaxMode})
	return l
}

// Announce tells browsers and caches the language of an answer.
func (l Language) Announce(header http.Header) {
	header.Set("Content-Language", l.String())
	header.Add("Vary", Vary)
}

type preference struct {
	header   string
	language Language
}

// Browsers send few distinct headers, so a flood of unknown links need not parse each.
var (
	recent     [256]atomic.Pointer[preference]
	recentSeed = maphash.MakeSeed()
)

func accepted(header []byte) Language {
	if len(header) > maxAcceptBytes {
		header = header[:max(0, bytes.LastIndexByte(header[:maxAcceptBytes], ','))]
	}
	if len(header) == 0 {
		return English
	}
	slot := &recent[maphash.Bytes(recentSeed, header)%uint64(len(recent))]
	if seen := slot.Load(); seen != nil && seen.header == string(header) {
		return seen.language
	}
	p := &preference{header: string(header)}
	p.language = firstKnown(p.header)
	slot.Store(p)
	return p.language
}

// firstKnown never guesses from a related language, as a language.Matcher would.
func firstKnown(header string) Language {
	tags, _, _ := language.ParseAcceptLanguage(header) // A malformed header has no tags.
	for _, tag := range tags {
		base, _, _ := tag.Raw()
		// A region implies a script: zh-TW is Hant.
		script, _ := tag.Script()
		for _, l := range All {
			own := language.Make(l.String())
			ownBase, _ := own.Base()
			if ownScript, _ := own.Script(); base == ownBase && script == ownScript {
				return l
			}
		}
	}
	return English
}
