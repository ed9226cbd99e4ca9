package stats

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
)

// clicksAtOnce bounds the memory of a CSV export.
const clicksAtOnce = 16384

// Export is a selection that its caller may read.
type Export struct {
	// Notice is nil unless archived clicks are left out.
	Notice *Notice

	service *Service
	scan    click.Scan
}

// Export selects clicks up to now, so that it ends however many keep coming.
func (s *Service) Export(ctx context.Context, caller access.Caller, q Selection) (*Export, error) {
	e := &Export{service: s}
	return e, s.bounded(ctx, func(ctx context.Context) (err error) {
		if e.scan, err = s.scanOf(ctx, caller, &q); err != nil {
			return err
		}
		if now := time.Now(); e.scan.To.IsZero() || e.scan.To.After(now) {
			e.scan.To = now
		}
		archive, err := s.Warehouse.ArchiveOf(ctx, e.scan.Filter)
		e.Notice = noticeForClicks(archive)
		return err
	})
}

func (e *Export) WriteParquet(ctx context.Context, w io.Writer) error {
	return unlessAbandoned(ctx, e.service.Warehouse.WriteParquet(ctx, w, e.scan.Filter, e.scan.Audience, e.service.names))
}

// WriteCSV writes the oldest clicks first. It holds nothing of the warehouse while it waits for its reader.
func (e *Export) WriteCSV(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write(click.ExportColumns); err != nil {
		return err
	}
	scan := e.scan
	scan.OldestFirst, scan.Limit = true, clicksAtOnce
	var cells []string
	for {
		var clicks []Click
		err := e.service.bounded(ctx, func(ctx context.Context) (err error) {
			clicks, err = e.service.namedClicks(ctx, scan)
			return err
		})
		if err != nil {
			return err
		}
		for i := range clicks {
			cells = clicks[i].appendCells(cells[:0])
			if err := out.Write(cells); err != nil {
				return err
			}
		}
		if out.Flush(); out.Error() != nil || len(clicks) < clicksAtOnce {
			return out.Error()
		}
		scan.After = new(clicks[len(clicks)-1].Position)
	}
}

func (c *Click) appendCells(cells []string) []string {
	cells = append(cells, time.UnixMicro(c.At).UTC().Format("2006-01-02T15:04:05.000000Z"), strconv.FormatInt(c.LinkID, 10),
		inert(c.Link.Code), inert(c.Link.Domain), inert(c.Link.ExternalID), c.Visitor(), strconv.FormatBool(c.Bot))
	for _, text := range c.Texts {
		cells = append(cells, inert(text))
	}
	return cells
}

// inert puts an apostrophe before a text that a spreadsheet would run as a formula, and before one that starts with an
// apostrophe, so that a program can always take one off.
func inert(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune("=+-@＝＋－＠'", first) {
		return "'" + text
	}
	return text
}
