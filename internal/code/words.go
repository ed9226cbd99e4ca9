package code

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A shorter offensive word would be found inside too many innocent ones.
const minInnerWord = 3

// Words are those that an operator keeps out of new codes and handles. Nil Words refuse nothing.
type Words struct {
	reserved map[string]bool
	// offensive says of each word whether it also counts inside a longer one.
	offensive map[string]bool
	longest   int
}

// NewWords takes an offensive word between stars, as in *word*, to count inside longer words too.
func NewWords(reserved, offensive []string) (*Words, error) {
	w := &Words{reserved: map[string]bool{}, offensive: map[string]bool{}}
	for _, word := range reserved {
		w.reserved[Fold(norm.NFKC.String(word))] = true
	}
	for _, written := range offensive {
		inner := strings.HasPrefix(written, "*") && strings.HasSuffix(written, "*")
		if !inner && (strings.HasPrefix(written, "*") || strings.HasSuffix(written, "*")) {
			return nil, fmt.Errorf("the offensive word %q needs a star at both ends, or at neither", written)
		}
		word := undisguised(strings.Join(partsOf(written), ""))
		if inner && utf8.RuneCountInString(word) < minInnerWord {
			return nil, fmt.Errorf("the offensive word %q needs %d letters or more between its stars", written, minInnerWord)
		}
		if word != "" {
			w.offensive[word], w.longest = inner || w.offensive[word], max(w.longest, len(word))
		}
	}
	return w, nil
}

// partsOf splits at punctuation, and drops case and accents.
func partsOf(text string) []string {
	bare := strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFKD.String(Fold(norm.NFKC.String(text))))
	return strings.FieldsFunc(bare, func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSpace(r) })
}

var undisguised = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t").Replace

// Objection completes the sentence "the code ...", or is empty if a code or a handle may be claimed.
func (w *Words) Objection(text string) string {
	if w == nil {
		return ""
	}
	folded := Fold(norm.NFKC.String(text))
	if first, _, _ := strings.Cut(folded, "/"); w.reserved[folded] || w.reserved[first] {
		return "is reserved on this server"
	}
	if w.isOffensive(partsOf(text)) {
		return "holds a word that this server does not allow"
	}
	return ""
}

// isOffensive looks at each run of whole parts, so that a-b-c is found as well as abc.
func (w *Words) isOffensive(parts []string) bool {
	listed := func(word string) bool {
		_, found := w.offensive[undisguised(word)]
		return found
	}
	for first := range parts {
		for last, run := first, ""; last < len(parts) && len(run) <= w.longest; last++ {
			if run += parts[last]; slices.ContainsFunc([]string{run, strings.Trim(run, "0123456789")}, listed) {
				return true
			}
		}
	}
	return w.holdsInside(undisguised(strings.Join(parts, "")), false)
}

func (w *Words) holdsInside(text string, evenUnstarred bool) bool {
	for start := range len(text) {
		for end := start + minInnerWord; end <= min(len(text), start+w.longest); end++ {
			if inner, found := w.offensive[text[start:end]]; inner || found && evenUnstarred {
				return true
			}
		}
	}
	return false
}

// Spoil reports whether a generated code had better be passed over. That costs nothing, so any offensive word counts.
func (w *Words) Spoil(generated string) bool {
	if w == nil {
		return false
	}
	lower := strings.ToLower(generated)
	return w.reserved[lower] || w.holdsInside(undisguised(lower), true)
}
