package sheet_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
)

func open(content string, options sheet.Options) (*sheet.Sheet, error) {
	return sheet.Open(io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), options)
}

// read gives each row as LINE:CELL¦CELL, or the code and text of what is wrong.
func read(content string, options sheet.Options) string {
	s, err := open(content, options)
	if err != nil {
		return fault.From(err).Code + ": " + err.Error()
	}
	var rows []string
	for row, err := range s.Rows() {
		switch {
		case err != nil:
			rows = append(rows, fault.From(err).Code+": "+err.Error())
		case row.Refusal != nil:
			rows = append(rows, fmt.Sprintf("%d!%s", row.Line, fault.From(row.Refusal).Code))
		case !row.Blank():
			rows = append(rows, fmt.Sprintf("%d:%s", row.Line, strings.Join(row.Cells, "¦")))
		}
	}
	return strings.Join(rows, " ")
}

func encode(t testing.TB, to encoding.Encoding, text string) string {
	encoded, err := to.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestDelimitedText(t *testing.T) {
	for _, c := range []struct{ name, content, delimiter, want string }{
		{"any line ends", "a,b\r\n1,2\r3,4\r\r\n5,6\n\n7,8", "", "1:a¦b 2:1¦2 3:3¦4 4:5¦6 6:7¦8"},
		{"semicolons among commas", "Report, 2025\nn;tags\n1,5;a,b,c\n2;d\n", "", "1:Report, 2025 2:n¦tags 3:1,5¦a,b,c 4:2¦d"},
		{"tabs", "a\tb\n1,2\t3\n", "", "1:a¦b 2:1,2¦3"},
		{"a sep line", "sep=|\na|b,c\n", "", "2:a¦b,c"},
		{"commas in a list of URLs", "url\nhttp://a/1,2\nhttp://b/3,4\n", "", "1:url 2:http://a/1,2 3:http://b/3,4"},
		{"quotes", "a,b\n\"x \"\"y\"\",\r\nz\", \"w\" \n5\" disk,\"\"\n", "", "1:a¦b 2:x \"y\",\r\nz¦w 4:5\" disk¦"},
		{"a quote left open", "a,b\n1,\"x\n2,y\n3,\"z\"\n", "", "1:a¦b 2!unreadable_row 3:2¦y 4:3¦z"},
		{"a quote open to the end", "a,b\n1,\"x\n2,y\n", "", "1:a¦b 2!unreadable_row 3:2¦y"},
		{"two stray quotes", "a,b\nhttp://a,\"x\nhttp://b,y\nhttp://c,5\"\n", "", "1:a¦b 2!unreadable_row 3:http://b¦y 4:http://c¦5\""},
		{"an address of two lines", "a,b\n1,\"Main St\nBerlin, DE\"\n", "", "1:a¦b 2:1¦Main St\nBerlin, DE"},
		{"a long line", "a,b\n" + strings.Repeat("x", 3*sheet.MaxRow) + "\n1,2\n", "", "1:a¦b 2!unreadable_row 3:1¦2"},
		{"one bad byte", "a,b\n" + strings.Repeat("é,1\n", 5) + "\xff,2\n", "", "1:a¦b 2:é¦1 3:é¦1 4:é¦1 5:é¦1 6:é¦1 7!invalid_encoding"},
		{"two delimiters", "a,b;c\n1,2;3\n", "", `invalid_delimiter: the cells may be separated by "," or by ";"; say which with --delimiter`},
		{"a named delimiter", "a,b;c\n1,2;3\n", "semicolon", "1:a,b¦c 2:1,2¦3"},
		{"nothing", "\n \n", "", "unreadable_file: the file is empty"},
	} {
		if got := read(c.content, sheet.Options{Delimiter: c.delimiter}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestEncodingIsFoundOrAskedFor(t *testing.T) {
	for _, c := range []struct {
		title string
		to    encoding.Encoding
		// name is needed if it is given.
		name string
	}{
		{"Café 春", unicode.UTF8BOM, ""},
		{"Café 😀", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), ""},
		{"Café 春", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), ""},
		{"Café 春", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), ""},
		{"Größe “5 €” à l’été", charmap.Windows1252, ""},
		{"春季活动首页", simplifiedchinese.GBK, ""},
		{"春季活動首頁", traditionalchinese.Big5, ""},
		{"鑫淼", simplifiedchinese.GBK, "gbk"},
		{"Привет, мир", charmap.Windows1251, "windows-1251"},
		{"Łódź i Kraków", charmap.Windows1250, "windows-1250"},
		{"Jarní nabídka pro děti", charmap.Windows1250, "windows-1250"},
		{"Bahar kampanyası", charmap.Windows1254, "windows-1254"},
		{"Café für Kinder", charmap.Macintosh, "macintosh"},
		{"春のセール", japanese.ShiftJIS, "shift_jis"},
		{"봄 할인 행사", korean.EUCKR, "euc-kr"},
	} {
		content := encode(t, c.to, "code;title\na;"+c.title+"\n")
		if got := read(content, sheet.Options{Encoding: c.name}); got != "1:code¦title 2:a¦"+c.title {
			t.Errorf("%s in %v is read as %q", c.title, c.to, got)
		}
		if got := read(content, sheet.Options{}); c.name != "" && (!strings.Contains(got, "line 2") || !strings.Contains(got, "--encoding")) {
			t.Errorf("%s in %v is guessed as %q", c.title, c.to, got)
		}
	}
	late := strings.Repeat("a,b\n", 100_000) + "Caf\xe9,b\n"
	if got := read(late, sheet.Options{}); !strings.HasSuffix(got, "100001:Café¦b") {
		t.Errorf("an accent in the last line is read as %q", got[len(got)-20:])
	}
	if got := read("a,b\n\x81,1\n", sheet.Options{Encoding: "gbk"}); got != "1:a¦b 2!invalid_encoding" {
		t.Errorf("half a character is read as %q", got)
	}
}

func TestHeaderLiesBelowTitles(t *testing.T) {
	for content, want := range map[string]string{
		"Name\n\nMade:,today\n Long_URL ,NAME,x\nhttp://a,name,1\n": "4 true",
		"Name\nZiel,Kürzel\nhttp://a,b\n":                           "2 false",
		"Report,,\nphone,city,age\n+1,Rome,3\n":                     "2 false",
		"http://a,name\nhttp://b,c\n":                               "1 false",
	} {
		s, err := open(content, sheet.Options{})
		if err != nil {
			t.Fatal(err)
		}
		header, found := s.Header(func(name string) bool { return name == "longurl" || name == "name" })
		if got := fmt.Sprint(header.Line, found); got != want {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestCopyKeepsTheForm(t *testing.T) {
	wide := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for content, want := range map[string]string{
		"id,phone\n007,+49\n":                   "id,phone,'=x\n007,+49,'=x\n",
		"id;name\r\n007;\"Andr\xe9; B\"\r\n":    "\uFEFFid;name;'=x\r\n007;\"André; B\";'=x\r\n",
		encode(t, wide, "id\tname\r\n1\té\r\n"): encode(t, wide, "id\tname\t'=x\r\n1\té\t'=x\r\n"),
		"sep=;\nid;name\n1;é\n":                 encode(t, wide, "sep=;\nid;name;'=x\n1;é;'=x\n"),
	} {
		s, err := open(content, sheet.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		w := sheet.NewWriter(&out, s.Form)
		for row := range s.Rows() {
			if err := w.Copy(row.With(2, "=x")); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil || out.String() != want || s.Progress() != 1 {
			t.Errorf("%q comes back as %q, %v, at %v", content, out.String(), err, s.Progress())
		}
	}
}

func TestGuard(t *testing.T) {
	for text, want := range map[string]string{
		"=1": "'=1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\ta": "'\ta", "\ra": "'\ra", "\na": "'\na", " =1": "' =1", "＝1": "'＝1",
		"'a": "''a", "a=": "a=", " a": " a", "": "",
	} {
		if got := sheet.Guard(text); got != want || sheet.Unguard(got) != text {
			t.Errorf("%q is guarded as %q, and read as %q", text, got, sheet.Unguard(got))
		}
	}
	if got := sheet.Unguard("'Tis"); got != "'Tis" {
		t.Errorf("an apostrophe that is no guard is lost: %q", got)
	}
}

func FuzzWrittenCellsComeBack(f *testing.F) {
	f.Add("=1", "a,\"b\"\r\n")
	f.Add("'", " _x000D_\x01_x0041\x02<")
	f.Fuzz(func(t *testing.T, a, b string) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) || strings.Contains(a+b, "://") || len(a+b) > 400 {
			t.Skip()
		}
		for _, form := range []sheet.Form{{BOM: true}, {UTF16: true}, {Workbook: true}} {
			var out bytes.Buffer
			w := sheet.NewWriter(&out, form)
			if w.Write(a, b, "end") != nil || w.Close() != nil {
				t.Fatal("writing failed")
			}
			if strings.HasPrefix(a, "\uFEFF") || strings.HasPrefix(a, "\x00") {
				continue // These would be part of the byte order mark.
			}
			s, err := open(out.String(), sheet.Options{Delimiter: ","})
			if err != nil {
				t.Fatal(err)
			}
			if row := s.Head[0]; row.Text(0) != a || row.Text(1) != b || row.Text(2) != "end" {
				t.Errorf("%+v gives %q, %v", form, row.Cells, row.Refusal)
			}
		}
		if tags := []string{strings.TrimSpace(a), strings.TrimSpace(b)}; !slices.Contains(tags, "") {
			if got := sheet.SplitTags(sheet.JoinTags(tags)); !slices.Equal(got, tags) {
				t.Errorf("the tags come back as %q", got)
			}
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add("sep=;\r\na;\"b\n\"\"c\"\n\"")
	f.Add("a\t\xb4\xba\xbc\xbe\n")
	f.Add("\xff\xfea\x00,\x00")
	f.Fuzz(func(t *testing.T, content string) {
		s, err := open(content, sheet.Options{})
		if err != nil {
			if !fault.Is(err, fault.Invalid) {
				t.Fatal(err)
			}
			return
		}
		var last int64
		for row, err := range s.Rows() {
			if err != nil && !fault.Is(err, fault.Invalid) || err == nil && row.Line <= last ||
				row.Refusal == nil && slices.ContainsFunc(row.Cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
				t.Fatalf("after line %d: %+v, %v", last, row, err)
			}
			last = row.Line
		}
	})
}
