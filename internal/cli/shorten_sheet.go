package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/jaunt/jaunt/client"
)

type sheetFlags struct {
	client.Campaign
	path, output string
	preview      bool
}

// addSheetFlags also checks the arguments, since a sheet takes the place of the URL.
func (s *shortener) addSheetFlags(command *cobra.Command) {
	f, flags := &s.sheet, pflag.NewFlagSet("sheet", pflag.ContinueOnError)
	flags.StringVar(&f.path, "sheet", "", "give each row of this CSV, TSV or xlsx `FILE` a link; - is standard input")
	flags.StringVar(&f.Template, "template", "", "with --sheet: a `URL` with columns in braces, such as 'https://example.com/?c={id}'")
	flags.StringVar(&f.URLColumn, "url-column", "", "with --sheet: the `COLUMN` of URLs, by header or number (default found out)")
	flags.StringVar(&f.IDColumn, "id-column", "", "with --sheet: the `COLUMN` that gives each link its external ID")
	flags.StringVar(&f.output, "output", "", "with --sheet: the `FILE` for the sheet with its links (default standard output)")
	flags.BoolVar(&f.DryRun, "dry-run", false, "with --sheet: report what would happen, and make nothing")
	flags.BoolVar(&f.preview, "show-columns", false, "with --sheet: show the columns and first rows, and make nothing")
	flags.StringVar(&f.Encoding, "encoding", "", "with --sheet: the `NAME` of its encoding, such as windows-1252 (default found out)")
	flags.StringVar(&f.Delimiter, "delimiter", "", "with --sheet: the `NAME` of its delimiter, such as semicolon (default found out)")
	flags.StringVar(&f.Worksheet, "worksheet", "", "with --sheet: the `NAME` of a worksheet in a workbook")
	command.Flags().AddFlagSet(flags)
	for _, name := range []string{"sheet", "output"} {
		completeFlag(command, name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
	}
	command.Args = func(command *cobra.Command, args []string) (err error) {
		if f.path != "" {
			if len(args) > 0 {
				return usagef("--sheet takes no URL; give one for all rows as --template")
			}
			return nil
		}
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = usagef("--%s needs --sheet and a file", flag.Name)
			}
		})
		return cmp.Or(err, arguments("URL")(command, args))
	}
}

func isWorkbookName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xlsx") }

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (s *shortener) checkSheet() error {
	f, workbook := &s.sheet, isWorkbookName(s.sheet.path)
	stdout, isFile := s.Stdout.(*os.File)
	switch {
	case f.DryRun || f.preview:
	case f.output == "" && s.json:
		return usagef("with --json the report takes standard output, so the sheet needs --output")
	case f.output == "" && workbook && isFile && term.IsTerminal(int(stdout.Fd())):
		return usagef("a workbook cannot be shown in a terminal; give --output")
	case f.path != "-" && (isWorkbookName(f.output) && !workbook || workbook && strings.HasSuffix(strings.ToLower(f.output), "sv")):
		return usagef("the sheet comes back in the form that it has, so --output needs the same kind of name")
	case workbook && sameFile(f.path, f.output):
		return usagef("a workbook comes back without its formatting and other worksheets, so give --output another name")
	}
	return nil
}

func (s *shortener) shortenSheet(c *call) error {
	f := &s.sheet
	file, err := c.openInput(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if f.preview {
		return s.showColumns(c, file)
	}
	f.Link = s.newLink("", time.Now())
	var summary client.CampaignSummary
	run := func(out io.Writer, bar *progressBar) (err error) {
		defer bar.clear()
		summary, err = c.api.RunCampaign(c, f.Campaign, file, out, c.watcher(bar))
		return err
	}
	if bar := c.progressBar(); f.output == "" || f.DryRun {
		err = run(clearingWriter{c.Stdout, bar}, bar)
	} else {
		// Writing through a symbolic link to the sheet itself would empty it before it is sent.
		target, _ := filepath.EvalSymlinks(f.output)
		err = replaceFile(cmp.Or(target, f.output), func(out *os.File) error { return run(out, bar) })
	}
	if err != nil {
		return err
	}
	return s.summarise(c, summary)
}

type clearingWriter struct {
	io.Writer
	bar *progressBar
}

func (w clearingWriter) Write(p []byte) (int, error) {
	w.bar.clear()
	return w.Writer.Write(p)
}

func (s *shortener) summarise(c *call, summary client.CampaignSummary) error {
	verb := "Made"
	if summary.DryRun {
		verb = "Dry run, so nothing is stored. Would make"
	}
	if summary.GuessedEncoding != "" {
		c.notef("The sheet was read as %s; if that is wrong, give --encoding.", summary.GuessedEncoding)
	}
	err := done(c, summary, "%s %d; %d already there and left as they are, %d refused.", verb, summary.Made, summary.Present, summary.Refused)
	if summary.Made > 0 && !summary.DryRun {
		s.noteExpiry(client.Link{ExpiresAt: summary.ExpiresAt})
	}
	if err == nil && summary.Refused > 0 {
		err = fmt.Errorf("%d of %d rows refused", summary.Refused, summary.Made+summary.Present+summary.Refused)
	}
	return err
}

func (s *shortener) showColumns(c *call, file io.Reader) error {
	preview, err := c.api.PreviewSheet(c, s.space, file, s.sheet.SheetReading)
	switch {
	case err != nil:
		return err
	case c.json:
		return printJSON(c.Stdout, preview)
	}
	return printTable(c.Stdout, append([][]string{preview.Columns}, preview.Rows...))
}
