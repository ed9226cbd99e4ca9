package cli

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// linesOf gives "!" for a refused line.
func linesOf(t *testing.T, input io.Reader) (texts []string) {
	t.Helper()
	for line, err := range readLines(input) {
		if err != nil || line.number != len(texts)+1 {
			t.Fatalf("after %d lines: %+v, %v", len(texts), line, err)
		}
		if line.refusal != "" {
			line.text += "!"
		}
		texts = append(texts, line.text)
	}
	return texts
}

func inUTF16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func TestReadLines(t *testing.T) {
	longest := strings.Repeat("x", maxLineBytes)
	for input, want := range map[string][]string{
		"":                      nil,
		"\ufeff":                nil,
		"a":                     {"a"},
		"\n":                    {""},
		"a\r\nb\rc\n\n\r\r\nd":  {"a", "b", "c", "", "", "", "d"},
		"\ufeff a b\u00a0\n \t": {"a b", ""},
		"caf\xe9\ncafé\n\ufffd": {"!", "café", "!"},

		longest + "\n" + longest + "x\nb":                           {longest, "!", "b"},
		inUTF16(unicode.LittleEndian, "\ufeffä😀\r\n\u0a0d\r\n"):     {"ä😀", "\u0a0d"},
		inUTF16(unicode.BigEndian, "\ufeffä\nb"):                    {"ä", "b"},
		inUTF16(unicode.LittleEndian, "a\nb"):                       {"a", "b"},
		inUTF16(unicode.BigEndian, "a\nb"):                          {"a", "b"},
		inUTF16(unicode.LittleEndian, "\ufeffa\nb") + "\x00\xd8":    {"a", "!"},
		inUTF16(unicode.LittleEndian, "\ufeffa\nhalf a char") + "x": {"a", "!"},
	} {
		for _, reader := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			if got := linesOf(t, reader); !slices.Equal(got, want) {
				t.Errorf("%.40q: got %.40q, want %.40q", input, got, want)
			}
		}
	}
}

func TestReadLinesDropsALineCutByAnError(t *testing.T) {
	broken := errors.New("disk failed")
	var texts []string
	var last error
	for line, err := range readLines(io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(broken))) {
		texts, last = append(texts, line.text), err
	}
	if !slices.Equal(texts, []string{"whole", ""}) || !errors.Is(last, broken) {
		t.Fatalf("got %q, %v", texts, last)
	}
}

func FuzzReadLines(f *testing.F) {
	f.Add("a\r\nb\r\rc\xff\n")
	f.Add("\xff\xfea\x00\n\x00")
	f.Add("ä\n\n😀")
	ending := regexp.MustCompile("\r\n|\r|\n")
	f.Fuzz(func(t *testing.T, input string) {
		got := linesOf(t, strings.NewReader(input))
		for _, text := range got {
			if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\n\ufffd") {
				t.Fatalf("yielded %q", text)
			}
		}
		// After this start, nothing passes for UTF-16.
		input = "..\n" + input + "."
		got = linesOf(t, strings.NewReader(input))
		raw := ending.Split(input, -1)
		if len(got) != len(raw) {
			t.Fatalf("%d lines for %d", len(got), len(raw))
		}
		for i, text := range got {
			if text != "!" && !strings.Contains(raw[i], text) {
				t.Fatalf("%q became %q", raw[i], text)
			}
		}
		if utf8.ValidString(input) {
			if wide := linesOf(t, strings.NewReader(inUTF16(unicode.LittleEndian, input))); !slices.Equal(wide, got) {
				t.Fatalf("UTF-16 gives %q, UTF-8 %q", wide, got)
			}
		}
	})
}

func TestExpiry(t *testing.T) {
	now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	kathmandu := time.FixedZone("", 5*3600+45*60)
	for text, want := range map[string]string{
		"never":                     `null`,
		"30d":                       `"2027-01-31T12:00:00Z"`,
		"2027-01-31":                `"2027-01-31T18:14:59Z"`,
		"2027-01-31T18:00:00+01:00": `"2027-01-31T17:00:00Z"`,
	} {
		parsed, err := parseExpiry(text, kathmandu)
		if got, _ := marshal(parsed.from(now)); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "30", "01/02/2027", "2027-02-30", "2027-01-31T18:00:00", "0001-01-01T00:00:00Z"} {
		if got, err := parseExpiry(text, kathmandu); err == nil {
			t.Errorf("%q was read as %+v", text, got)
		}
	}
}

func FuzzExpiry(f *testing.F) {
	for _, seed := range []string{"never", "1y", "9999-12-31", "2027-01-31T18:00:00+01:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseExpiry(text, time.FixedZone("", -11*3600))
		if err != nil {
			return
		}
		if sent, err := marshal(parsed.from(time.Now())); err != nil || (sent == "null") != strings.EqualFold(text, "never") {
			t.Fatalf("%q is sent as %s, %v", text, sent, err)
		}
	})
}

func FuzzSplitShortURL(f *testing.F) {
	f.Add("https://example.com/go/a/b%C3%A4/?x=1")
	f.Fuzz(func(t *testing.T, text string) {
		host, splits := splitShortURL(text)
		for _, split := range splits {
			path, exact := split.base+split.code, splits[0].base+splits[0].code
			if host == "" || split.code == "" || !strings.HasSuffix(split.base, "/") ||
				path != exact && path != strings.TrimRight(exact, "/") || len(splits) > 2*(maxBaseSegments+1) {
				t.Fatalf("%q gives %q, %q", text, host, splits)
			}
		}
	})
}

func TestPrintable(t *testing.T) {
	const text = "\x1b[2J\r\n\t\x7f\u009b\u202e\xff 👩‍👧 é\\"
	if got, want := printable(text), `\x1b[2J\r\n\t\x7f\u009b\u202e\xff 👩‍👧 é\`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzOutputIsSafe(f *testing.F) {
	f.Add("\x1b]0;title\a\x7f\u0085\u2066\u2028<&>")
	f.Fuzz(func(t *testing.T, text string) {
		encoded, err := marshal(text)
		if both := printable(text) + encoded; err != nil || !utf8.ValidString(both) || strings.ContainsFunc(both, isHazard) {
			t.Fatalf("%q gives %q, %v", text, both, err)
		}
		var decoded string
		if err := json.Unmarshal([]byte(encoded), &decoded); err != nil || utf8.ValidString(text) && decoded != text {
			t.Fatalf("%q comes back as %q, %v", text, decoded, err)
		}
	})
}
