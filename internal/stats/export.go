package stats

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/sheet"
)

// Export is a selection that its caller may read.
type Export struct {
	// Notice is nil unless archived clicks are left out.
	Notice *Notice

	service *Service
	scan    click.Scan
}

// Export selects clicks up to now, so that it ends however many keep coming, and has write send them.
func (s *Service) Export(ctx context.Context, caller access.Caller, q Selection, write func(*Export) error) (err error) {
	e := &Export{service: s}
	if e.scan, err = s.scanOf(ctx, caller, &q); err != nil {
		return err
	}
	leave, err := s.exports.admit(e.scan.SpaceID)
	if err != nil {
		return err
	}
	defer leave()
	err = s.bounded(ctx, func(ctx context.Context) error {
		end, err := s.endSoFar(ctx, e.scan.Filter, time.Now())
		if err != nil {
			return err
		}
		if e.scan.To.IsZero() || e.scan.To.After(end) {
			e.scan.To = end
		}
		archive, err := s.Warehouse.ArchiveOf(ctx, e.scan.Filter)
		e.Notice = noticeForClicks(archive)
		return err
	})
	if err != nil {
		return err
	}
	return write(e)
}

// batches holds nothing of the warehouse between calls, so a slow reader holds up no query.
func (e *Export) batches(ctx context.Context) click.Batches {
	return click.InBatches(e.scan, func(scan click.Scan) (clicks []click.Click, err error) {
		err = e.service.bounded(ctx, func(ctx context.Context) error {
			clicks, err = e.service.namedClicks(ctx, scan)
			return err
		})
		return clicks, err
	})
}

func (e *Export) WriteParquet(ctx context.Context, w io.Writer) error {
	return unlessAbandoned(ctx, e.service.Warehouse.WriteParquet(ctx, w, e.batches(ctx)))
}

func (e *Export) WriteCSV(ctx context.Context, w io.Writer) error {
	out, next := csv.NewWriter(w), e.batches(ctx)
	if err := out.Write(click.ExportColumns); err != nil {
		return err
	}
	var cells []string
	for {
		clicks, err := next()
		if err != nil {
			return err
		}
		for i := range clicks {
			cells = appendCells(cells[:0], &clicks[i])
			if err := out.Write(cells); err != nil {
				return err
			}
		}
		if out.Flush(); out.Error() != nil || len(clicks) == 0 {
			return out.Error()
		}
	}
}

func appendCells(cells []string, c *click.Click) []string {
	cells = append(cells, time.UnixMicro(c.At).UTC().Format("2006-01-02T15:04:05.000000Z"), strconv.FormatInt(c.LinkID, 10),
		sheet.Guard(c.Link.Code), sheet.Guard(c.Link.Domain), sheet.Guard(c.Link.ExternalID), c.Visitor(), strconv.FormatBool(c.Bot))
	for _, value := range c.Texts {
		cells = append(cells, sheet.Guard(value))
	}
	return cells
}
