package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/jaunt/jaunt/client"
)

const progressWidth = 30

// progressBar keeps to one line of standard error, and shows nothing unless that is a terminal.
type progressBar struct {
	out   io.Writer
	shown bool
}

func (p *Program) progressBar() *progressBar {
	if file, isFile := p.Stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		return &progressBar{out: file}
	}
	return &progressBar{out: io.Discard}
}

func (b *progressBar) show(share float64) {
	share = min(max(share, 0), 1)
	filled := int(share * progressWidth)
	fmt.Fprintf(b.out, "\r[%s%s] %3d%%", strings.Repeat("#", filled), strings.Repeat(" ", progressWidth-filled), int(share*100))
	b.shown = true
}

// clear comes before any other output.
func (b *progressBar) clear() {
	if b.shown {
		fmt.Fprint(b.out, "\r\x1b[K")
	}
	b.shown = false
}

// watcher shows the bar, and prints each row's report: to standard error, or with --json to standard output.
func (c *call) watcher(bar *progressBar) client.Watcher {
	return client.Watcher{Progress: bar.show, Row: func(row client.RowReport) error {
		bar.clear()
		if c.json {
			return printJSON(c.Stdout, row)
		}
		if row.Subject != "" {
			row.Subject = " " + row.Subject
		}
		c.notef("line %d: %s%s: %s", row.Line, row.Outcome, row.Subject, row.Detail)
		return nil
	}}
}

// openInput takes "-" for standard input.
func (c *call) openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(c.Stdin), nil
	}
	if found, err := os.Stat(path); err == nil && found.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return os.Open(path)
}
