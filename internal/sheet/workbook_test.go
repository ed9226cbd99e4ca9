package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/sheet"
)

// workbook has the given rows in its worksheet Links. Parts replace those that it has.
func workbook(t testing.TB, rows string, parts map[string]string) string {
	all := map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="r" Type="x/officeDocument" Target="/xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="a.xml"/><Relationship Id="b" Target="b.xml"/>` +
			`<Relationship Id="c" Type="x/styles" Target="styles.xml"/><Relationship Id="d" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="Notes" r:id="b"/><sheet name="Links" r:id="a"/></sheets></workbook>`,
		"xl/a.xml":        `<worksheet><sheetData>` + rows + `</sheetData></worksheet>`,
		"xl/b.xml":        `<worksheet><sheetData/></worksheet>`,
		"xl/strings.xml":  `<sst><si><r><t>a </t></r><r><t>b_x000D_</t></r><rPh><t>aid</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="\+0"/>` +
			`<numFmt numFmtId="166" formatCode="[Red]0 &quot;days&quot;"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>` +
			`<cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></styleSheet>`,
	}
	maps.Copy(all, parts)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range all {
		header := zip.FileHeader{Name: name}
		if len(content) > 8*sheet.MaxRow {
			header.Method = zip.Deflate
		}
		part, err := archive.CreateHeader(&header)
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const everyKind = `<row r="3"><c t="s"><v>0</v></c><c r="C3" s="1"><v>45730.5</v></c><c s="2"><v>42</v></c><c s="3"><v>4.9151E+4</v></c>` +
	`<c s="4"><v>7</v></c><c><f>1/3</f><v>0.30000000000000004</v></c><c t="b"><v>1</v></c><c t="inlineStr"><is><t>'=x</t></is></c></row>`

func TestWorkbooks(t *testing.T) {
	const one = `<row><c><v>1</v></c></row>`
	notes := map[string]string{"xl/b.xml": `<worksheet><row><c><v>2</v></c></row></worksheet>`}
	for _, c := range []struct{ name, content, worksheet, want string }{
		{"every kind of cell", workbook(t, everyKind, nil), "", "3:a b\r¦¦2025-03-14 12:00:00¦00042¦+49151¦7¦0.3¦TRUE¦'=x"},
		{"days from 1904", workbook(t, `<row><c s="1"><v>44268</v></c></row>`, map[string]string{
			"xl/workbook.xml": `<workbook><workbookPr date1904="1"/><sheet name="A" r:id="a"/></workbook>`,
		}), "", "1:2025-03-14"},
		{"a formula without a result", workbook(t, `<row><c><f>A2</f><v/></c></row>`+one, nil), "", "1!unreadable_row 2:1"},
		{"two worksheets", workbook(t, one, notes), "", `invalid_worksheet: the workbook has several worksheets; choose with --worksheet among "Notes", "Links"`},
		{"a named worksheet", workbook(t, one, notes), "links", "1:1"},
		{"a numbered worksheet", workbook(t, one, notes), "1", "1:2"},
		{"a missing worksheet", workbook(t, one, nil), "x", `invalid_worksheet: the workbook has no worksheet "x"`},
		{"a missing text", workbook(t, `<row><c t="s"><v>1</v></c></row>`, nil), "", "unreadable_file: the workbook is damaged"},
		{"a file cut off", workbook(t, one, nil)[:500], "", "unreadable_file: the workbook is damaged"},
		{"a bomb", workbook(t, strings.Repeat("<row/>", 3<<20), nil), "", "unreadable_file: a part of the workbook unpacks to over"},
		{"an endless text", workbook(t, "<row><c><v>"+strings.Repeat("x", 2*sheet.MaxRow), nil), "", "unreadable_file: the workbook is damaged or incomplete; save it again, or as CSV: \"a tag or a text is longer"},
		{"another archive", workbook(t, "", map[string]string{"_rels/.rels": ""}), "", "unreadable_file: the file is an archive but not"},
	} {
		if got := read(c.content, sheet.Options{Worksheet: c.worksheet}); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWorkbookIsCopiedWithItsTypes(t *testing.T) {
	s, err := open(workbook(t, everyKind, nil), sheet.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w, row := sheet.NewWriter(&out, s.Form), s.Head[0].With(30, "=link")
	if w.Copy(row) != nil || w.Close() != nil {
		t.Fatal("writing failed")
	}
	copied, err := open(out.String(), sheet.Options{})
	if err != nil || copied.Form != s.Form || !reflect.DeepEqual(copied.Head, []sheet.Row{row}) || row.Cell(30) != "=link" {
		t.Errorf("got %+v, %v; want %+v", copied, err, row)
	}
}

func TestSharedTextsOverflowBesideTheUpload(t *testing.T) {
	const count = 3000
	text := func(i int) string { return fmt.Sprint(i, strings.Repeat("é", i%1000)) }
	var texts, rows strings.Builder
	for i := range count {
		fmt.Fprintf(&texts, "<si><t>%s</t></si>", text(i))
		fmt.Fprintf(&rows, `<row><c t="s"><v>%d</v></c></row>`, count-1-i)
	}
	folder, content := t.TempDir(), workbook(t, rows.String(), map[string]string{"xl/strings.xml": "<sst>" + texts.String() + "</sst>"})
	file, err := os.Create(filepath.Join(folder, "upload"))
	if err == nil {
		defer file.Close()
		_, err = file.WriteString(content)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, err := sheet.Open(io.NewSectionReader(file, 0, int64(len(content))), sheet.Options{Worksheet: "Links"})
	if err != nil {
		t.Fatal(err)
	}
	var during []os.DirEntry
	for row, err := range s.Rows() {
		if err != nil || row.Cell(0) != text(count-int(row.Line)) {
			t.Fatalf("row %d is %.20q, %v", row.Line, row.Cells, err)
		}
		if row.Line == count {
			during, _ = os.ReadDir(folder)
		}
	}
	if after, _ := os.ReadDir(folder); len(during) != 2 || len(after) != 1 {
		t.Errorf("the folder had %v, and has %v", during, after)
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(everyKind, `<numFmts><numFmt numFmtId="1" formatCode="[h]\m&quot;"/></numFmts><cellXfs><xf/><xf numFmtId="1"/></cellXfs>`)
	f.Fuzz(func(t *testing.T, rows, styles string) {
		if got := read(workbook(t, rows, map[string]string{"xl/styles.xml": styles}), sheet.Options{}); strings.HasPrefix(got, "internal") {
			t.Error(got)
		}
	})
}
