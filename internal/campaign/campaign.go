// Package campaign gives each row of a sheet its own link, and writes the sheet back with them.
package campaign

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/spool"
)

const previewRows = 10

type Service struct {
	Links *link.Service
	Spool *spool.Folder
	// NewLedger keeps its file in the folder.
	NewLedger func(folder string) spool.Ledger
}

// Request names columns by their headers, or by their numbers from 1.
type Request struct {
	sheet.Options
	// Without a Template or a URLColumn, the column of URLs is looked for.
	Template, URLColumn string
	// IDColumn gives each link its external ID.
	IDColumn string
	// Link has what all links share.
	Link   link.Draft
	DryRun bool
}

// Summary counts the rows. In a dry run it says what would happen.
type Summary struct {
	DryRun bool
	// Present rows had their links from an earlier run.
	Made, Present, Refused int64
	// ExpiresAt is that of the first new link. It is zero for never, and in a dry run.
	ExpiresAt time.Time
	// Workbook says that the sheet is xlsx.
	Workbook        bool
	GuessedEncoding string
}

func (r *Request) check() error {
	switch {
	case r.Template != "" && r.URLColumn != "":
		return fault.Field("template", "give a template or a column of URLs, not both")
	case r.Link.URL.Value != "":
		return fault.Field("url", "the URLs come from the sheet; give a template instead")
	case r.Link.Code.Value != "":
		return fault.Field("code", "a code names one link, so a campaign cannot have one")
	case r.IDColumn != "" && r.Link.ExternalID.Value != "":
		return fault.Field("id_column", "give an external ID or a column of them, not both")
	}
	return nil
}

// open begins a turn, which the caller must End unless open fails.
func (s *Service) open(caller access.Caller, upload spool.Upload, options sheet.Options) (*spool.Turn, *sheet.Sheet, error) {
	turn, err := s.Spool.Begin(caller.AccountID)
	if err != nil {
		return nil, nil, err
	}
	var opened *sheet.Sheet
	file, err := turn.Save(upload)
	if err == nil {
		opened, err = sheet.Open(file, options)
	}
	if err != nil {
		turn.End()
	}
	return turn, opened, err
}

// Preview is the start of a sheet, from which to choose columns.
type Preview struct {
	Columns []string
	// Rows have a cell for each column.
	Rows [][]string
	// URLColumn counts from 1, and is 0 if no column is clearly that of the URLs.
	URLColumn       int
	Workbook        bool
	GuessedEncoding string
}

// Preview is for those who may make links in the space.
func (s *Service) Preview(ctx context.Context, caller access.Caller, space access.SpaceRef, upload spool.Upload, options sheet.Options) (Preview, error) {
	if _, err := s.Links.Guard.Enter(ctx, caller, space, access.Editor); err != nil {
		return Preview{}, err
	}
	turn, opened, err := s.open(caller, upload, options)
	if err != nil {
		return Preview{}, err
	}
	defer turn.End()
	l := findHeader(opened, urlHeaders)
	p := Preview{Columns: texts(l.header, len(l.header.Cells)), Workbook: opened.Form.Workbook, GuessedEncoding: opened.Guessed}
	if column, err := l.findURLs(); err == nil {
		p.URLColumn = column + 1
	}
	for _, row := range l.sample[:min(previewRows, len(l.sample))] {
		p.Rows = append(p.Rows, texts(row, len(p.Columns)))
	}
	return p, nil
}

func texts(row sheet.Row, width int) []string {
	cells := make([]string, width)
	for i := range cells {
		cells[i] = row.Text(i)
	}
	return cells
}
