package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/files"
)

func TestSamplesReadAlikeFromWindows(t *testing.T) {
	for path, content := range samples(t) {
		if strings.HasSuffix(path, ".xlsx") || strings.HasSuffix(path, "jaunt.csv") {
			continue
		}
		want := read(content, source.Options{})
		crlf := bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r"), nil), []byte("\n"), []byte("\r\n"))
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)
		for _, variant := range [][]byte{append([]byte("\uFEFF"), crlf...), wide, wide[2:]} {
			if got := read(variant, source.Options{}); got != want {
				t.Errorf("%s starting with %q gives\n%s", path, variant[:4], got)
			}
		}
	}
}

func TestFilesOfPeople(t *testing.T) {
	type columns = map[string]string
	const a, b = `url="http://a"`, `url="http://b"`
	late := "url,expires\n" + strings.Repeat("http://a,\n", 300) + "http://b,03/04/2030\n"
	for _, c := range []struct {
		name, content string
		options       source.Options
		// want is what the result holds.
		want string
	}{
		{name: "titles, blanks and a second header", content: "Links\n\n Long_URL ; SLUG \n;\nhttp://a;x\nlong_url;slug\nhttp://b;y\n", want: "csv\n5 /x " + a + "\n7 /y " + b + "\n"},
		{name: "a link that is the destination", content: "Link,Name\nhttp://a,A\n", want: `2 / title="A" ` + a},
		{name: "a link that is the short URL", content: "link,url\ns.example/caf%C3%A9,http://a\n", want: "2 s.example/café " + a},
		{name: "redirects", content: "source,destination\n/x/y,http://a\n", want: "2 /x/y " + a},
		{name: "two destinations", content: "url,target\nhttp://a,http://b\n", want: "choose with --column url=1 or --column url=2"},
		{name: "unknown headers", content: "Ziel,Kürzel\nhttp://a,x\n", want: `--column url=HEADER or its number; the file has "Ziel", "Kürzel"`},
		{"a mapping", "Ziel,Kürzel,title\nhttp://a,x,T\n", source.Options{Columns: columns{"url": "ziel", "code": "2", "title": "none"}}, "2 /x " + a},
		{"a mapping without a header", "x,http://a\ny,http://b\n", source.Options{Columns: columns{"url": "2", "code": "1"}}, "1 /x " + a + "\n2 /y"},
		{"a mapping into JSON", `[{"to": {"web": "http://a"}}]`, source.Options{Columns: columns{"url": "to.web"}}, "1 / " + a},
		{"an unknown field", "url\n", source.Options{Columns: columns{"uri": "1"}}, `--column does not know the field "uri"`},
		{"an unknown format", "url\n", source.Options{Format: "ods"}, `--format does not know "ods"`},
		{name: "a comma without quotes", content: "url,title,code\nhttp://a,x, y,z\nhttp://b,t,c\n", want: "2 refused (unreadable_row): the row has 4 cells where 3"},
		{name: "a file cut off", content: "code,url,status\nx,http://a,active\ny,http://b", want: "3 refused (unreadable_row): the file ends after 2"},
		{name: "rows without their empty ends", content: "url,code,title\nhttp://a,x\nhttp://b", want: "3 / " + b},
		{name: "a code made a number", content: "url,code\nhttp://a,1.20E+04\nhttp://b,\"=\"\"007\"\"\"\n", want: "format the column as text\n3 /007 " + b},
		{name: "a code that the short URL mends", content: "url,code,short url\nhttp://a,7,s.example/007\n", want: "s.example/007 "},
		{name: "an unknown status", content: "url,status\nhttp://a,gesperrt\n", want: `withheld=its status at its source is "gesperrt"`},
		{name: "a switch", content: "url,enabled\nhttp://a,WAHR\nhttp://b,0\n", want: a + "\n3 / " + b + " withheld=it is disabled"},
		{name: "dates in no order", content: "url,created\nhttp://a,03/04/2025\n", want: "error (invalid_date_order)"},
		{"dates in a given order", "url,created\nhttp://a,03/04/2025\n", source.Options{DateOrder: "mdy", Zone: time.FixedZone("", -3600)}, "created=2025-03-04T01:00:00Z"},
		{name: "a late date in no order", content: late, want: "302 refused (invalid_date_order)"},
		{name: "a late date that a later one settles", content: late + "http://b,13/04/2030\n", want: `302 / expires_at="2030-04-03T00:00:00Z"`},
		{name: "a list with comments", content: "My links\nhttp://a\n# old\n\nhttp://b\n", want: "urls\n2 / " + a + "\n5 / " + b + "\n"},
		{name: "a list whose every URL has commas", content: "http://a/@1.5,2.5\nhttp://b/@3.5,4.5\n", want: `1 / url="http://a/@1.5,2.5"`},
		{name: "a list, or codes", content: "http://a,x\nhttp://b\n", want: "error (invalid_format)"},
		{"codes after all", "http://a,x\nhttp://b\n", source.Options{Format: "yourls-bulk"}, "1 /x " + a + "\n2 / " + b},
		{"a list after all", "http://a,x\nhttp://b\n", source.Options{Format: "urls"}, `1 / url="http://a,x"`},
		{name: "prose", content: "Dear all\nhello\n", want: "no links were found"},
		{name: "a page", content: "<html><body>Sign in</body></html>", want: "not an export of YOURLS"},
		{name: "an array of URLs", content: "[\"http://a\",\n7,\n\"http://b\"]", want: "1 / " + a + "\n2 refused (unreadable_row): the row is neither a JSON object nor a URL\n3 / " + b},
		{name: "objects in a row", content: "{\n\"url\": \"http://a\"\n}\n{\n\"url\": \"http://b\"\n}", want: "json\n1 / " + a + "\n4 / " + b},
		{name: "a broken first line", content: "{\"url\": \"http://a\n{\"url\": \"http://b\"}\n", want: "\n2 / " + b},
		{name: "a link with a list", content: `{"items": ["http://b"], "url": "http://a"}`, want: "jsonl\n1 / " + a + "\n"},
		{name: "a member twice", content: `{"url": "http://a", "URL": "http://b"}`, want: `two values for "URL"`},
		{name: "JSON cut off", content: "[{\"url\": \"http://a\"},\n{\"url\":", want: "error (unreadable_file): the JSON ends too early, on line 2"},
		{name: "JSON below a comment", content: "// links\n{\"url\":\"http://a\"}\n", want: "line 2 starts JSON"},
		{name: "an endless JSON value", content: `["` + strings.Repeat("x", 2<<20), want: "a value is longer than 1 MiB"},
	} {
		if got := read([]byte(c.content), c.options); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got[max(0, len(got)-400):], c.want)
		}
	}
}

func TestNotesNameWhatIsAssumedAndLeftOut(t *testing.T) {
	s, err := open([]byte("url,K\xfcrzel\nhttp://a,x\n"), source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if notes := s.(files.Noter).Notes(); len(notes) != 2 || !strings.Contains(notes[0], "windows-1252") || !strings.Contains(notes[1], `"Kürzel"`) {
		t.Errorf("the notes are %q", notes)
	}
}

func manyLinks(rows int) []byte {
	content := []byte("createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n")
	for i := range rows {
		content = fmt.Appendf(content, "2018-05-21T00:00:00+00:00,s.example,c%d,https://s.example/c%[1]d,https://example.com/page/%[1]d,Page %[1]d,one|two,%[1]d\n", i)
	}
	return content
}

func TestReadingKeepsNothingAndCanBeStopped(t *testing.T) {
	const rows = 60_000
	s, err := open(manyLinks(rows), source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var heap []int64
	err = s.Read(ctx, func(item source.Item) error {
		if item.Line == 100 || item.Line == rows*3/4 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			if heap = append(heap, int64(memory.HeapAlloc)); len(heap) == 2 {
				cancel()
			}
		}
		return item.Refusal
	})
	if !errors.Is(err, context.Canceled) || heap[1]-heap[0] > 256<<10 || s.Progress() < 0.7 || s.Progress() > 0.8 {
		t.Errorf("it ended with %v at %v, with heaps of %v", err, s.Progress(), heap)
	}
}

func BenchmarkCSV(b *testing.B) {
	const rows = 1_000_000
	content := manyLinks(rows)
	for b.Loop() {
		s, err := open(content, source.Options{})
		if err == nil {
			err = s.Read(b.Context(), func(item source.Item) error { return item.Refusal })
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content, uint8(0))
	}
	f.Fuzz(func(t *testing.T, content []byte, format uint8) {
		var options source.Options
		if format > 0 && int(format) <= len(files.Formats) {
			options.Format = files.Formats[format-1]
		}
		s, err := open(content, options)
		if err == nil {
			err = s.Read(t.Context(), func(item source.Item) error {
				if item.Line < 1 || item.Refusal == nil && item.Link.URL.Value == "" || item.Refusal != nil && !fault.Is(item.Refusal, fault.Invalid) {
					t.Errorf("line %d: %s", item.Line, describe(item))
				}
				return nil
			})
		}
		if err != nil && !fault.Is(err, fault.Invalid) {
			t.Error(err)
		}
	})
}
