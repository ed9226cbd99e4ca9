package sheet

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	maxWorkbookRows = 1 << 20

	schemas       = "http://schemas.openxmlformats.org/"
	mainSchema    = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	relationTypes = schemas + "officeDocument/2006/relationships"
	relationsTag  = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	// WorkbookType is the media type of xlsx.
	WorkbookType = contentType + "sheet"

	typesPart = `<Types xmlns="` + schemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `worksheet+xml"/></Types>`
	rootRelationsPart = relationsTag + `<Relationship Id="rId1" Type="` + relationTypes + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`
	bookRelationsPart = relationsTag + `<Relationship Id="rId1" Type="` + relationTypes + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relationTypes + `/styles" Target="styles.xml"/></Relationships>`
	bookPart = `<workbook ` + mainSchema + ` xmlns:r="` + relationTypes + `"><sheets><sheet name="%s" sheetId="1" r:id="rId1"/></sheets></workbook>`
	// The styles are, from 0: general, text, a day, a time on a day, and a whole number.
	stylesPart = `<styleSheet ` + mainSchema + `><numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
		`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="5"><xf numFmtId="0"/>` +
		`<xf numFmtId="49" applyNumberFormat="1"/><xf numFmtId="164" applyNumberFormat="1"/><xf numFmtId="165" applyNumberFormat="1"/>` +
		`<xf numFmtId="1" applyNumberFormat="1"/></cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

// workbookWriter puts texts into their cells, so that it needs no table of them.
type workbookWriter struct {
	archive *zip.Writer
	out     *bufio.Writer
	line    int64
	err     error
}

func newWorkbookWriter(to io.Writer, worksheet string) *workbookWriter {
	w := &workbookWriter{archive: zip.NewWriter(to)}
	for _, part := range [][2]string{
		{"[Content_Types].xml", typesPart}, {"_rels/.rels", rootRelationsPart}, {"xl/_rels/workbook.xml.rels", bookRelationsPart},
		{"xl/workbook.xml", fmt.Sprintf(bookPart, escape(cmp.Or(worksheet, "Sheet1")))}, {"xl/styles.xml", stylesPart},
		{"xl/worksheets/sheet1.xml", `<worksheet ` + mainSchema + `><sheetFormatPr defaultColWidth="22" defaultRowHeight="15"/><sheetData>`},
	} {
		var file io.Writer
		if file, w.err = w.archive.Create(part[0]); w.err == nil {
			_, w.err = io.WriteString(file, xml.Header+part[1])
		}
		if w.err != nil {
			break
		}
		w.out = bufio.NewWriter(file)
	}
	return w
}

func (w *workbookWriter) Write(cells ...string) error { return w.Copy(Row{Cells: cells}) }

func (w *workbookWriter) Copy(row Row) error {
	// A workbook leaves out its empty rows, so a copy keeps the number.
	if w.line = max(w.line+1, row.Line); w.line > maxWorkbookRows && w.err == nil {
		w.err = fault.New(fault.TooLarge, "too_many_rows", fmt.Sprintf("a workbook holds at most %d rows; use CSV", maxWorkbookRows))
	}
	if w.err != nil {
		return w.err
	}
	line := strconv.FormatInt(w.line, 10)
	w.out.WriteString(`<row r="` + line + `">`)
	for i, cell := range row.Cells {
		if cell != "" {
			w.out.WriteString(`<c r="` + columnName(i) + line + `"` + cellBody(cell, row.Kind(i)) + `</c>`)
		}
	}
	_, w.err = w.out.WriteString("</row>")
	return w.err
}

func cellBody(cell string, kind Kind) string {
	switch kind {
	case Number:
		if _, err := strconv.ParseInt(cell, 10, 64); err == nil {
			return ` s="4"><v>` + cell + `</v>`
		}
		return `><v>` + escape(cell) + `</v>`
	case Boolean:
		if cell == "TRUE" {
			return ` t="b"><v>1</v>`
		}
		return ` t="b"><v>0</v>`
	case Date:
		for i, layout := range []string{time.DateOnly, time.DateTime} {
			if at, err := time.Parse(layout, cell); err == nil {
				return fmt.Sprintf(` s="%d"><v>%s</v>`, 2+i, strconv.FormatFloat(float64(at.UnixMilli())/dayMillis+unixSerial, 'f', -1, 64))
			}
		}
	}
	return ` s="1" t="inlineStr"><is><t xml:space="preserve">` + escape(cell) + `</t></is>`
}

// A workbook counts days, and unixSerial is its number for the first of 1970.
const dayMillis, unixSerial = 86_400_000, 25569

func columnName(column int) string {
	name := string(rune('A' + column%26))
	if column < 26 {
		return name
	}
	return columnName(column/26-1) + name
}

// escape also writes what XML cannot hold, in a workbook's own way.
func escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '"':
			fmt.Fprintf(&out, "&#%d;", r)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF, looksEscaped(text[i:]):
			fmt.Fprintf(&out, "_x%04X_", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// looksEscaped does not ask for the closing underscore, which the next escape could supply.
func looksEscaped(text string) bool {
	return len(text) > 6 && text[:2] == "_x" && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

func (w *workbookWriter) Close() error {
	if w.err != nil {
		return w.err
	}
	w.out.WriteString("</sheetData></worksheet>")
	return cmp.Or(w.out.Flush(), w.archive.Close())
}
