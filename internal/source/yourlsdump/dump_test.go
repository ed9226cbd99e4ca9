package yourlsdump

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
)

//go:embed testdata/synthetic.sql
var synthetic string

const syntheticItems = `Ab|https://example.com/?a=1;b=(2),c|Café 'x' "y" \ -- /* # */|2024-05-01 08:30:00|5
ab|https://example.com/é||2024-05-01 09:00:00|1
click Ab|2024-05-02 10:00:00||Agent (a; b), 'c'|192.0.2.7|DE
click ab|2024-05-03 11:00:00|https://r.example/?a=1||invalid IP|
`

func fileOf(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

func read(content string, options source.Options) (items []source.Item, err error) {
	s, err := Open(fileOf(content), options)
	if err != nil {
		return nil, err
	}
	before := 0.0
	err = s.Read(context.Background(), func(item source.Item) error {
		if s.Progress() < before || s.Progress() > 1 {
			return fmt.Errorf("progress went from %v to %v", before, s.Progress())
		}
		items, before = append(items, item), s.Progress()
		return nil
	})
	return items, err
}

// listed has a line for each item, and one for the error.
func listed(content string, options source.Options) string {
	var out strings.Builder
	items, err := read(content, options)
	for _, item := range items {
		switch l, c := item.Link, item.Click; {
		case item.Refusal != nil:
			fmt.Fprintf(&out, "line %d: %v\n", item.Line, item.Refusal)
		case l != nil:
			fmt.Fprintf(&out, "%s|%s|%s|%s|%d\n", l.Address.Code, l.URL.Value, l.Title.Value, l.CreatedAt.Format(time.DateTime), l.Visits)
		default:
			fmt.Fprintf(&out, "click %s|%s|%s|%s|%s|%s\n", c.Code, c.At.Format(time.DateTime), c.Referrer, c.UserAgent, c.IP, c.Country)
		}
	}
	if err != nil {
		fmt.Fprintf(&out, "%s: %v\n", fault.From(err).Code, err)
	}
	return out.String()
}

func packed(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	w.Close()
	return out.String()
}

func encoded(e encoding.Encoding, content string) string {
	out, _ := e.NewEncoder().String(content)
	return out
}

func TestFormsOfOneDump(t *testing.T) {
	utf16 := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), synthetic)
	for name, content := range map[string]string{
		"plain": synthetic, "gzip": packed(synthetic), "UTF-16": utf16, "UTF-16 in gzip": packed(utf16),
		"BOM": byteOrderMark + synthetic, "CRLF": strings.ReplaceAll(synthetic, "\n", "\r\n"),
		"warning":   "mysqldump: [Warning] It's insecure." + synthetic,
		"prompt":    "Enter password: " + synthetic,
		"latin1":    encoded(charmap.Windows1252, strings.Replace(synthetic, "NAMES utf8mb4", "NAMES latin1", 1)),
		"qualified": strings.ReplaceAll(synthetic, "`go_", "`db`.`go_"),
		"bare":      strings.NewReplacer("`", "", "go_", "", "INSERT INTO", "replace").Replace(synthetic),
	} {
		if got := listed(content, source.Options{}); got != syntheticItems || !Recognises(fileOf(content)) {
			t.Errorf("%s is not recognised, or gave:\n%s", name, got)
		}
		if items, _ := read(content, source.Options{}); len(items) == 4 && (items[1].Line != 45 || items[2].Line != 21) {
			t.Errorf("%s has rows on lines %d and %d", name, items[1].Line, items[2].Line)
		}
	}
	if got := listed(encoded(charmap.Windows1252, synthetic), source.Options{Encoding: "windows-1252"}); got != syntheticItems {
		t.Error(got)
	}
}

func TestTokensAcrossTheEndOfTheBuffer(t *testing.T) {
	for shift := range len(synthetic) {
		if got := listed(strings.Repeat(" ", bufferBytes-shift)+synthetic, source.Options{}); got != syntheticItems {
			t.Fatalf("shifted by %d:\n%s", shift, got)
		}
	}
}

func TestStatements(t *testing.T) {
	const (
		row    = "('a','u','t','2024-05-01 12:00:00','',1)"
		links  = "INSERT INTO y_url VALUES " + row + ";\n"
		link   = "a|u|t|2024-05-01 12:00:00|1\n"
		clicks = "INSERT INTO y_log VALUES (1,'2024-05-01 12:00:00','a','direct','','','');\n"
		titled = "INSERT INTO y_url (keyword,url,title) VALUES "
	)
	for _, c := range []struct{ name, sql, want string }{
		{"upsert", "INSERT INTO y_url VALUES " + row + " ON DUPLICATE KEY UPDATE url = VALUES(url);", link},
		{"other programs' tables", "INSERT INTO wp_url VALUES (1,2); INSERT INTO curl (a) VALUES (1); INSERT INTO x_log VALUES (1);" + links, link},
		{"backup table", links + strings.Replace(links, "y_url", "y_url_old", 1), link},
		{"log of another database", "USE a;" + clicks + "USE b;" + links, link},
		{"trigger", links + "DELIMITER $$\nCREATE TRIGGER t BEGIN SET a=1; " + links + "END $$\nDELIMITER ;\n" + links, link + link},
		{
			"zone of timestamps only", "SET time_zone='+2:00';" + clicks + links,
			"a|u|t|2024-05-01 10:00:00|1\nclick a|2024-05-01 12:00:00|||invalid IP|\n",
		},
		{
			"values", titled + `(X'61',UNHEX('75'),_utf8mb4'\0\t\%\q'),(007,_binary 0x75,"a""b");`,
			"a|u|\x00\t\\%q|0001-01-01 00:00:00|0\n007|u|a\"b|0001-01-01 00:00:00|0\n",
		},
		{
			"bad rows", titled + "('a',CONCAT('b',')'),''),\n('a','u'),\n('','u',''),\n('a',0xZZ,''),\n('a','u','\xe9'),\n('a','u','" +
				strings.Repeat("x", maxToken+1) + "');\n" +
				"INSERT INTO y_url (keyword,url,timestamp,clicks) VALUES ('a','u','soon',1),('a','u',NULL,'x');" +
				"INSERT INTO y_log (shorturl,click_time) VALUES ('a','0000-00-00 00:00:00');",
			`line 1: url is not a text, a whole number from 0 or NULL
line 2: a row of y_url has 2 values for 3 columns
line 3: the keyword is empty
line 4: url is not hexadecimal
line 5: the row is not valid UTF-8; name the dump's encoding with --encoding
line 6: title is longer than YOURLS can store
line 7: timestamp is "soon", which is not a time such as 2026-01-02 15:04:05
line 7: clicks is "x", which is not a count
line 7: click_time is "0000-00-00 00:00:00", which is not a time such as 2026-01-02 15:04:05
`,
		},
	} {
		if got := listed(c.sql, source.Options{}); got != c.want {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
	if got := listed(clicks+links, source.Options{Zone: time.FixedZone("", 3600)}); strings.Count(got, "11:00:00") != 2 {
		t.Errorf("in a chosen zone:\n%s", got)
	}
	for sql, words := range map[string]string{
		links + strings.Replace(links, "y_", "z_", 1):  "y_url and z_url; dump each by itself, as in: mariadb-dump DATABASE y_url y_log",
		"USE a;" + links + "USE b;" + links:            "a.y_url and b.y_url",
		synthetic + synthetic:                          "holds two dumps",
		clicks:                                         "no table of YOURLS links",
		"CREATE TABLE y_url (keyword text, url text);": "has no rows",
		strings.Replace(links, ",1)", ",1,2)", 1):      "--complete-insert",
		strings.Replace(clicks, "(1,", "(", 1) + links: "--complete-insert",
		"SET NAMES gbk;" + links:                       "--default-character-set=utf8mb4",
		"SET time_zone='Moon/Base';" + links:           "Moon/Base",
		"INSERT INTO y_url SELECT 1;":                  "line 1 of the dump cannot be read: VALUES",
		links + "/* open":                              "cut off",
		packed(links)[:30]:                             "cut off",
		packed(links) + "more than a header":           "damaged",
	} {
		if items, err := read(sql, source.Options{}); items != nil || !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), words) {
			t.Errorf("wanted %q, got %d items and %v", words, len(items), err)
		}
	}
}

// checkCuts cuts the dump anywhere between its first saved setting and its last row.
func checkCuts(t *testing.T, content string, step int) {
	t.Helper()
	for cut := strings.Index(content, "@OLD_CHARACTER_SET_CLIENT"); cut < strings.LastIndex(content, "1)"); cut += step {
		if got := listed(content[:cut], source.Options{}); !strings.HasPrefix(got, "truncated_dump") {
			t.Fatalf("cut after %q:\n%s", content[cut-20:cut], got)
		}
	}
}

func TestCutDumpGivesNothing(t *testing.T) { checkCuts(t, synthetic, 1) }

func TestOtherFilesAreNotRecognised(t *testing.T) {
	for _, content := range []string{
		"", "set,url\n1,2", "use;url\n", "Create date,URL\n", "# list\nhttps://example.com/\n", `{"url":"INSERT INTO x"}`, "PK\x03\x04", "\x1f\x8b",
		"url,title\nhttps://example.com/,\"a;\nINSERT INTO yourls_url VALUES\"\n", packed("url\n"),
	} {
		if Recognises(fileOf(content)) {
			t.Errorf("%q is taken for a dump", content)
		}
	}
}

func TestReadStops(t *testing.T) {
	s, _ := Open(fileOf(synthetic), source.Options{})
	full := errors.New("full")
	if err := s.Read(t.Context(), func(source.Item) error { return full }); !errors.Is(err, full) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Read(ctx, func(source.Item) error { return full }); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestLongValuesTakeNoMemory(t *testing.T) {
	long := strings.Repeat("ab", 4<<20)
	content := "INSERT INTO other VALUES ('" + long + "',0x" + long + "); /* " + long + " */" + synthetic
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := listed(content, source.Options{})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; got != syntheticItems || used > 2<<20 {
		t.Errorf("%d bytes for:\n%s", used, got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(synthetic)
	f.Add("USE a; SET NAMES latin1; CREATE TABLE url (keyword text, url text) CHARSET=latin1; REPLACE url VALUES (X'61',UNHEX('e9'));")
	f.Add("DELIMITER ;;\nx\nDELIMITER ;\nINSERT INTO url VALUES ('a','u','t','2024-05-01 12:00:00','',1);")
	f.Fuzz(func(t *testing.T, content string) {
		Recognises(fileOf(content))
		items, err := read(content, source.Options{})
		if err != nil && !fault.Is(err, fault.Invalid) {
			t.Fatal(err)
		}
		clicked := false
		for _, item := range items {
			if clicked = clicked || item.Click != nil; clicked && item.Link != nil || item.Line < 1 || item == (source.Item{Line: item.Line}) {
				t.Fatalf("an empty item, or one out of order: %+v", item)
			}
		}
	})
}

// FuzzTitle checks that any text comes back as it was, escaped as the dump programs do it.
func FuzzTitle(f *testing.F) {
	f.Add("a'b\\'\n\x00\"\\%);")
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\x00", `\0`, "\x1a", `\Z`)
	f.Fuzz(func(t *testing.T, title string) {
		title = strings.ToValidUTF8(title[:min(len(title), 1<<16)], "")
		items, err := read("INSERT INTO url (keyword,url,title) VALUES ('a','u','"+escape.Replace(title)+"');", source.Options{})
		if err != nil || len(items) != 1 || items[0].Link.Title.Value != title {
			t.Fatalf("%+v, %v", items, err)
		}
	})
}

// BenchmarkLog reads a million rows of the log.
func BenchmarkLog(b *testing.B) {
	const row = "(1234567,'2024-05-01 12:00:00','abc12','https://news.example/item?id=1','Mozilla/5.0 (Windows NT 10.0; Win64; x64) " +
		"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/124.0.0.0 Safari/537.36','192.0.2.7','DE')"
	content := synthetic + strings.Repeat("INSERT INTO go_log VALUES "+strings.Repeat(row+",", 4999)+row+";\n", 200)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		s, _ := Open(fileOf(content), source.Options{})
		if err := s.Read(b.Context(), func(item source.Item) error { return item.Refusal }); err != nil {
			b.Fatal(err)
		}
	}
}
