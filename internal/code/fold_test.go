package code

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestFold(t *testing.T) {
	for want, codes := range map[string][]string{
		"sale-2026": {"Sale-2026", "SALE-2026"},
		"strasse":   {"Straße", "STRASSE", "STRAẞE"},
		"café":      {"CAFÉ", "Cafe\u0301"},
		"οδοσ":      {"ΟΔΟΣ", "οδος"},
		"istanbul":  {"İstanbul", "İSTANBUL", "ıstanbul"},
		"Ꭰ":         {"Ꭰ", "ꭰ"},
		"i❤you":     {"I❤\ufe0fyou", "I❤You"},
		"a\xffé":    {"A\xffÉ"},
		// Unicode 16 added this capital.
		"\ua7cba": {"\ua7cbA"},
	} {
		for _, code := range codes {
			if got := Fold(code); got != want {
				t.Errorf("Fold(%+q) = %+q, want %+q", code, got, want)
			}
		}
	}
}

// If this fails after an upgrade of Go or x/text, stored codes are no longer found. Fix Fold, not the test.
func TestFoldNeverChanges(t *testing.T) {
	all := sha256.New()
	for r := range rune(0x32400) {
		all.Write(AppendFolded(nil, []byte("A"+string(r)+"\n")))
	}
	if got, want := fmt.Sprintf("%x", all.Sum(nil)), "83a7ed280a7b341b6fb1f8f6872727cafc825081476eb1e4c7d7c68b93e282a0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFoldJoinsEveryCasePair(t *testing.T) {
	for _, span := range unicode.CaseRanges {
		for r := rune(span.Lo); r <= rune(span.Hi); r++ {
			for _, other := range []rune{unicode.ToUpper(r), unicode.ToLower(r), unicode.ToTitle(r)} {
				known := unicode.Is(foldedCharacters, r) && unicode.Is(foldedCharacters, other)
				if known && Fold(string(r)) != Fold(string(other)) {
					t.Errorf("%U and %U fold apart", r, other)
				}
			}
		}
	}
}

func FuzzFold(f *testing.F) {
	for _, code := range goodCodes {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		folded := Fold(code)
		if appended := AppendFolded([]byte("E"), []byte(code)); string(appended) != "E"+folded {
			t.Fatalf("Fold gives %+q, AppendFolded %+q", folded, appended)
		}
		if isASCII([]byte(code)) && string(appendFoldedUnicode(nil, code)) != folded {
			t.Fatalf("the ASCII path gives %+q", folded)
		}
		isNewer := func(r rune) bool { return !unicode.Is(foldedCharacters, r) }
		if _, err := Custom(code); err != nil || strings.ContainsFunc(code, isNewer) {
			return
		}
		if decomposed := Fold(norm.NFD.String(code)); decomposed != folded || Fold(folded) != folded {
			t.Fatalf("folds to %+q, decomposed to %+q, again to %+q", folded, decomposed, Fold(folded))
		}
	})
}
