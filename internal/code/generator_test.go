package code

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/jaunt/jaunt/internal/fault"
)

var (
	alphabets     = []Alphabet{Base62, Readable, Lowercase}
	defaultFormat = Format{Base62, DefaultLength}
	anyFormat     = rapid.Custom(func(t *rapid.T) Format {
		return Format{rapid.SampledFrom(alphabets).Draw(t, "alphabet"), rapid.IntRange(MinLength, MaxLength).Draw(t, "n")}
	})
)

func testGenerator(t testing.TB) *Generator {
	t.Helper()
	g, err := NewGenerator([32]byte([]byte("0123456789abcdef0123456789abcdef")))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestNewFormat(t *testing.T) {
	for _, c := range []struct {
		alphabet string
		length   int
		want     Format
		field    string
	}{
		{"", 0, defaultFormat, ""},
		{"readable", 6, Format{Readable, 6}, ""},
		{"lowercase", 22, Format{Lowercase, 22}, ""},
		{"Base62", 7, Format{}, "alphabet"},
		{"", 5, Format{}, "length"},
		{"", 23, Format{}, "length"},
		{"", -1, Format{}, "length"},
	} {
		got, err := NewFormat(c.alphabet, c.length)
		field := ""
		if err != nil {
			field = fault.From(err).Field
		}
		if got != c.want || field != c.field {
			t.Errorf("NewFormat(%q, %d) = %v, %v", c.alphabet, c.length, got, err)
		}
	}
}

// If this fails, new codes collide with printed ones and hashed links are no longer found. Fix the code, not the test.
func TestGeneratedCodesNeverChange(t *testing.T) {
	g := testGenerator(t)
	const url = "https://example.com/"
	all := sha256.New()
	for _, alphabet := range alphabets {
		for length := MinLength; length <= MaxLength; length++ {
			for n := range 54 {
				f := Format{alphabet, length}
				fmt.Fprintln(all, g.FromSequence(1<<n, f), g.FromDigest(1<<n, url, n, f))
			}
		}
	}
	for _, c := range [][2]string{
		{g.FromSequence(1, defaultFormat), "KXInRER"},
		{g.FromSequence(2, Format{}), "XQ0SbCj"},
		{g.FromSequence(1<<53, Format{Readable, 6}), "gFJRYAgW47"},
		{g.FromSequence(1, Format{Base62, 22}), "Z3i1Qbaiy30SsTHrXJdC3O"},
		{g.FromDigest(1, url, 0, defaultFormat), "pfGEklJ"},
		{g.FromDigest(1, url, 8, Format{Lowercase, 6}), "jbk42pr"},
		{fmt.Sprintf("%x", all.Sum(nil)), "93aa246b78c5618e3fc6b5b61dccd24bc2e0b1651bcfa72e3fcce6d17a63702b"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

// FF1 is a permutation, so a code that is FF1 of the ID's own digits belongs to no other ID.
func TestFromSequenceEncryptsTheDigitsOfTheID(t *testing.T) {
	g := testGenerator(t)
	block := g.permutations[Base62][DefaultLength].block
	rapid.Check(t, func(t *rapid.T) {
		f, id := anyFormat.Draw(t, "format"), rapid.Int64Range(0, math.MaxInt64).Draw(t, "id")
		digits := alphabetDigits[f.Alphabet]
		radix := int64(len(digits))
		plain := ""
		for rest := id; rest > 0; rest /= radix {
			plain = string(digits[rest%radix]) + plain
		}
		length := max(f.Length, len(new(big.Int).Mul(big.NewInt(id), big.NewInt(10)).Text(len(digits))))
		plain = strings.Repeat(digits[:1], length-len(plain)) + plain
		if got, want := g.FromSequence(id, f), textbookFF1(block, digits, nil, plain); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestCodesStayDistinctWhileTheyGrow(t *testing.T) {
	g, f := testGenerator(t), Format{Lowercase, 6}
	const firstLong, each = 36*36*36*36*36*36/10 + 1, 25_000
	var codes [4 * each]string
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := worker; i < len(codes); i += 4 {
				codes[i] = g.FromSequence(int64(firstLong-2*each+i), f)
			}
		})
	}
	workers.Wait()
	seen := map[string]bool{}
	for i, code := range codes {
		if want := 6 + i/(2*each); len(code) != want || seen[code] {
			t.Fatalf("code %d is %s: want a new one of %d characters", i, code, want)
		}
		seen[code] = true
	}
}

func TestFromDigestDependsOnEveryInput(t *testing.T) {
	g := testGenerator(t)
	other, err := NewGenerator([32]byte{1})
	if err != nil {
		t.Fatal(err)
	}
	base := g.FromDigest(1, "a", 0, defaultFormat)
	for name, code := range map[string]string{
		"key":         other.FromDigest(1, "a", 0, defaultFormat),
		"space":       g.FromDigest(2, "a", 0, defaultFormat),
		"destination": g.FromDigest(1, "b", 0, defaultFormat),
		"salt":        g.FromDigest(1, "a", 1, defaultFormat),
		"length":      g.FromDigest(1, "a", 0, Format{Base62, 12}),
	} {
		if strings.Contains(code, base) {
			t.Errorf("another %s gives %s, which holds %s", name, code, base)
		}
	}
	for salt, want := range map[int]int{0: 7, 7: 7, 8: 8, 16: 9, math.MaxInt: MaxLength} {
		if code := g.FromDigest(1, "a", salt, defaultFormat); len(code) != want {
			t.Errorf("salt %d gives %s, want %d characters", salt, code, want)
		}
	}
}

func TestGeneratedCodesAreOrdinaryCodes(t *testing.T) {
	g := testGenerator(t)
	rapid.Check(t, func(t *rapid.T) {
		f, n := anyFormat.Draw(t, "format"), rapid.Int64Range(0, 1<<53).Draw(t, "n")
		for _, code := range []string{g.FromSequence(n, f), g.FromDigest(n, "a", 0, f)} {
			_, err := Custom(code)
			if err != nil || f.Alphabet == Readable && strings.ContainsAny(code, "0Oo1Il") ||
				f.Alphabet == Lowercase && code != strings.ToLower(code) {
				t.Fatalf("%s does not fit %v: %v", code, f, err)
			}
		}
	})
}

func BenchmarkFromSequence(b *testing.B) {
	g := testGenerator(b)
	for id := int64(1); b.Loop(); id++ {
		g.FromSequence(id, defaultFormat)
	}
}

func BenchmarkFromDigest(b *testing.B) {
	g := testGenerator(b)
	for b.Loop() {
		g.FromDigest(1, "https://example.com/articles/2026/a-title?ref=home", 0, defaultFormat)
	}
}

func TestNumbersUndoesFromSequence(t *testing.T) {
	g := testGenerator(t)
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Int64Range(0, 1<<53).Draw(t, "id")
		code := g.FromSequence(id, anyFormat.Draw(t, "format"))
		if numbers := g.Numbers(code); !slices.Contains(numbers, id) {
			t.Fatalf("%s stands for %v, want %d among them", code, numbers, id)
		}
	})
	for _, other := range []string{"", "short", "with-dash", "grüßend", strings.Repeat("a", MaxLength+1)} {
		if numbers := g.Numbers(other); numbers != nil {
			t.Errorf("%q stands for %v", other, numbers)
		}
	}
}

func TestOnlyOneAlphabetGivesACode(t *testing.T) {
	g, shared := testGenerator(t), 0
	for id := range int64(2000) {
		for rank, alphabet := range alphabets {
			f := Format{alphabet, MinLength}
			code := g.FromSequence(id, f)
			want := slices.ContainsFunc(g.Numbers(code), func(number int64) bool {
				return slices.ContainsFunc(alphabets[:rank], func(higher Alphabet) bool { return g.FromSequence(number, Format{higher, MinLength}) == code })
			})
			if got := g.IsShared(code, f); got != want {
				t.Fatalf("%s in %s is shared: %t, want %t", code, alphabet, got, want)
			} else if got {
				shared++
			}
		}
	}
	if shared == 0 || shared > 800 {
		t.Errorf("%d of 4,000 codes are shared, want a little over a tenth", shared)
	}
}
