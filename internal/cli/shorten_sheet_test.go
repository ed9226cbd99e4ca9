package cli

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/sheet"
)

func returnedRows(t *testing.T, o outcome) [][]string {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(o.stdout))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func (s shell) linkAt(shortURL string) client.Link {
	s.t.Helper()
	return decoded[client.Link](s.t, s.run("links", "show", shortURL, "--json").succeeds().stdout)
}

func TestSheetComesBackWithTheSameLinks(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	const people = "Spring list,,\nID,Name,Phone\n007,Ada & Co,+4420\n,Nobody,1\n008,Bob,+331\n008,Bob,+331\n"
	args := []string{"shorten", "--sheet", "-", "--template", "https://example.com/{name}?p={phone}", "--id-column", "id", "--tag", "spring"}
	sh.reading(people).run(append(args, "--dry-run")...).want(exitFailure, "^$", `line 4: refused: the row has nothing in "ID"\nline 6: noted 008: line 5 has the same ID.*\n.*Would make 3; 0 already`)
	first := sh.reading(people).run(append(args, "--max-clicks", "5")...).want(exitFailure,
		"^Spring list,,\nID,Name,Phone,short_link,short_link_error\n007,Ada & Co,\\+4420,http.*,\n,Nobody,1,,\"the row has nothing", "Made 3; 0 already")
	rows := returnedRows(t, first)
	ada := sh.linkAt(rows[2][3])
	if ada.URL != "https://example.com/Ada%20&%20Co?p=%2B4420" || ada.ExternalID != "007" || !slices.Equal(ada.Tags, []string{"spring"}) || *ada.MaxClicks != 5 {
		t.Errorf("the first row's link is %+v", ada)
	}
	if rows[4][3] == rows[5][3] {
		t.Error("two rows alike share a link")
	}
	if again := sh.reading(first.stdout).run(args...).want(exitFailure, "", "Made 0; 3 already"); again.stdout != first.stdout {
		t.Errorf("the returned sheet came back as\n%s", again.stdout)
	}
	const moved = "phone,name,id,note\n+331,Bob,008,\n5,New,009,\n+4420,Ada & Co,007,called\n"
	sh.reading(moved).run(append(args, "--dry-run")...).want(exitSuccess, "", "Would make 1; 2 already")
	later := returnedRows(t, sh.reading(moved).run(args...).want(exitSuccess, "", "Made 1; 2 already"))
	if later[1][4] != rows[4][3] || later[3][4] != rows[2][3] {
		t.Errorf("after reordering the links are %q, and were %q", later, rows)
	}
	sh.reading(first.stdout).run(append(args, "--tag", "summer")...).want(exitFailure, "", "(?s)line 3: noted 007: it gets a new link in place of.*Made 3")
}

func TestRowsWithOneURLKeepTheirOwnLinks(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	run := func(text string) outcome { return sh.reading(text).run("shorten", "--sheet", "-") }
	first := returnedRows(t, run("who,Long URL\nada,https://example.com/\nbob,https://example.com/\n").succeeds())
	second := returnedRows(t, run("who,Long URL\nbob,https://example.com/\nada,https://example.com/\n").succeeds())
	if first[1][2] != second[2][2] || first[2][2] != second[1][2] || first[1][2] == first[2][2] {
		t.Errorf("the links were %q, and then %q", first, second)
	}
	bare := run("https://example.com/a\nhttps://example.com/b\n").want(exitSuccess, "^column 1,short_link,short_link_error\nhttps://example.com/a,http", "Made 2")
	run(bare.stdout).want(exitSuccess, "", "Made 0; 2 already")
	run("\ufeffurl;n;\r\nexample.com/é;01;wider\r\n").want(exitSuccess, "^\ufeffurl;n;;short_link;short_link_error\r\nexample.com/é;01;wider;http", "")
	run("n,url\n1,https://example.com/?a=1,2\n2,https://example.com/\n").want(exitFailure, "", "line 2: refused.*put the URL in quotes")
}

func TestWorkbookComesBackAsOne(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	var book bytes.Buffer
	w := sheet.NewWriter(&book, sheet.Form{Workbook: true})
	for _, row := range [][]string{{"id", "url"}, {"+007", "https://example.com/book"}} {
		if err := w.Write(row...); err != nil {
			t.Fatal(err)
		}
	}
	in, out := filepath.Join(t.TempDir(), "in.xlsx"), filepath.Join(t.TempDir(), "out.xlsx")
	if w.Close() != nil || os.WriteFile(in, book.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the workbook")
	}
	sh.run("shorten", "--sheet", in, "--show-columns").want(exitSuccess, `(?s)id +url\n\+007 +https://example.com/book`, "")
	sh.run("shorten", "--sheet", in, "--output", in).want(exitUsage, "", "another name")
	sh.run("shorten", "--sheet", in, "--output", out, "--id-column", "1", "--json").want(exitSuccess, `"made": ?1`, "")
	sh.run("shorten", "--sheet", in, "--output", out, "--id-column", "lost").want(exitFailure, "", `no column "lost"`)
	written, _ := os.ReadFile(out)
	returned, err := sheet.Open(io.NewSectionReader(bytes.NewReader(written), 0, int64(len(written))), sheet.Options{})
	if err != nil || !returned.Form.Workbook {
		t.Fatalf("the output is no workbook: %v", err)
	}
	if row := returned.Head[1]; row.Cell(0) != "+007" || sh.linkAt(row.Cell(2)).ExternalID != "+007" {
		t.Errorf("the row came back as %q", row.Cells)
	}
}

func TestSheetRefusals(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh = sh.reading("id,url,link\n1,https://example.com/,https://example.org/\n")
	for cause, args := range map[string][]string{
		`no column "town"; line 1 has "id", "url"`: {"--template", "https://example.com/{town}"},
		"pair of braces":               {"--template", "https://example.com/{id"},
		`may be in "url" or in "link"`: {},
		"not both":                     {"--template", "https://example.com/", "--url-column", "url"},
		"a code names one link":        {"--code", "one"},
		"a tag cannot be empty":        {"--url-column", "url", "--tag", " "},
	} {
		sh.run(append([]string{"shorten", "--sheet", "-"}, args...)...).want(exitFailure, "^$", cause)
	}
	sh.run("shorten", "https://example.com/", "--dry-run").want(exitUsage, "^$", "--dry-run needs --sheet")
	sh.run("shorten", "https://example.com/", "--sheet", "-").want(exitUsage, "^$", "takes no URL")
	sh.run("links", "--json").want(exitSuccess, `"items":\[\]`, "")
}

func TestCampaignsMeetQuotasAndBlocklists(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh.run("spaces", "create", "acme").succeeds()
	sh.run("quotas", "set", "--space", "acme", "links=600").succeeds()
	sh.run("blocklist", "add", "--host", "bad.example").succeeds()
	text := "url\nhttps://bad.example/\n"
	for i := range 602 {
		text += fmt.Sprintf("https://example.com/%d\n", i)
	}
	const refusals = `(?s)^line 2: refused[^\n]*\nline 603: refused[^\n]*\nline 604: refused.* 600; 0 already.* 3 refused`
	sh.reading(text).run("shorten", "--sheet", "-", "--space", "acme", "--dry-run").want(exitFailure, "^$", refusals)
	sh.reading(text).run("shorten", "--sheet", "-", "--space", "acme").want(exitFailure, "", refusals)
}

func TestRowsWithTheSameCellsInOtherColumnsKeepTheirLinks(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	run := func(text string) [][]string {
		return returnedRows(t, sh.reading(text).run("shorten", "--sheet", "-", "--template", "https://example.com/ticket").succeeds())
	}
	first, second := run("row,seat\n1,2\n2,1\n"), run("Seat,row\n1,2\n2,1\n")
	if first[1][2] != second[2][2] || first[2][2] != second[1][2] {
		t.Errorf("the links were %q, and then %q", first, second)
	}
}

func TestDoubtfulRowsAreNamed(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	run := func(text, template string) outcome {
		return sh.reading(text).run("shorten", "--sheet", "-", "--template", template)
	}
	const shifted = "^line 3: refused: a cell lies beyond the headers"
	returned := run("name,id\nAda,1\nSmith, Bob,2\nCy,3\n", "https://example.com/{id}").want(exitFailure, "\nSmith, Bob,2,,", shifted)
	run(returned.stdout, "https://example.com/{id}").want(exitFailure, "\nSmith, Bob,2,,", shifted)
	run(strings.Replace(returned.stdout, "id,,", "id,note,", 1), "https://example.com/{id}").want(exitSuccess, "", "Made 1; 2 already")
	run("name,phone\nAda,8.6138E+12\nBob,#N/A\n", "https://example.com/{phone}").want(exitFailure, "", "^line 2: refused.*has rounded.*\nline 3: refused.*formula")
	run("001,Ada\n002,Bob\n", "https://example.com/{1}").want(exitSuccess, "", "^line 1: noted: it is taken for the headers")
}

func TestAnotherRunsLinkNeverPassesInSilence(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	run := func(text string, flags ...string) outcome {
		return sh.reading(text).run(append([]string{"shorten", "--sheet", "-", "--template", "https://example.com/{id}", "--id-column", "id"}, flags...)...)
	}
	password := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(password, []byte("open sesame"), 0o600); err != nil {
		t.Fatal(err)
	}
	open := run("id,name\n1,Ada\n").succeeds().stdout
	run(open, "--private", "--dry-run").want(exitFailure, "^$", "refused 1: its link from an earlier run is not private")
	run(open, "--password-file", password).want(exitFailure, `\n1,Ada,,"its link from an earlier run has no password.*had the link ""http`, "1 refused")
	closed := run(open, "--password-file", password, "--tag", "closed").succeeds().stdout
	if again := run(closed, "--password-file", password, "--tag", "closed").succeeds().stdout; again != closed {
		t.Errorf("the sheet came back as\n%s", again)
	}
	run(closed).want(exitSuccess, "", "noted 1: it gets this campaign's earlier link")
}
