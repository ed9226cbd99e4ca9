package campaign

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/text"
)

// A batch ends at either of these.
const (
	batchRows  = 500
	batchBytes = 1 << 20
	// cellBytes is what even an empty cell costs.
	cellBytes = 16
)

// Run is one campaign at work. It reads the sheet twice, so that a damaged one is refused before any link is made.
type Run struct {
	links   *link.Service
	caller  access.Caller
	request Request
	turn    *spool.Turn
	sheet   *sheet.Sheet
	layout  *layout
	// alike counts the rows that have had each key, and keeps the line of the first.
	alike     spool.Ledger
	surveying sheet.Meter

	out     sheet.Writer
	report  func(spool.Row) error
	summary Summary
}

// Receive takes the sheet, and refuses what would fail for every row. The caller must Close the run.
func (s *Service) Receive(ctx context.Context, caller access.Caller, r Request, upload spool.Upload) (*Run, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	if err := s.Links.CheckSettings(ctx, caller, r.Link); err != nil {
		return nil, err
	}
	turn, opened, err := s.open(caller, upload, r.Options)
	if err != nil {
		return nil, err
	}
	l, err := newLayout(opened, &r)
	if err != nil {
		turn.End()
		return nil, err
	}
	return &Run{
		links: s.Links, caller: caller, request: r, turn: turn, sheet: opened, layout: l, alike: s.NewLedger(turn.Path),
		summary: Summary{DryRun: r.DryRun, Workbook: opened.Form.Workbook, GuessedEncoding: opened.Guessed},
	}, nil
}

func (r *Run) Close() {
	_ = r.alike.Close() // It is scratch.
	r.turn.End()
}

// Progress is from 0 to 1, and may be asked for during the work.
func (r *Run) Progress() float64 { return 0.1*r.surveying.Share() + 0.9*r.sheet.Progress() }

// item is a row on its way through a batch.
type item struct {
	row sheet.Row
	// draft is nil for a row that is only copied.
	draft *link.Draft
	// repeats is an earlier line with the same ID and URL, or 0.
	repeats int64
}

// Work makes the links, and writes the sheet with them. A dry run writes nothing.
func (r *Run) Work(ctx context.Context, to io.Writer, report func(spool.Row) error) (Summary, error) {
	if r.request.DryRun {
		to = io.Discard
	}
	r.out, r.report = sheet.NewWriter(to, r.sheet.Form), report
	err := r.survey(ctx)
	if l := r.layout; err == nil && l.assumed {
		err = report(spool.Row{
			Line: l.header.Line, Outcome: spool.Noted, Code: "header_assumed",
			Detail: "it is taken for the headers, and gets no link; if it needs one, put a row of headers above it",
		})
	}
	if err == nil {
		err = r.shortenAll(ctx)
	}
	if err == nil {
		err = r.out.Close()
	}
	return r.summary, err
}

func (r *Run) survey(ctx context.Context) error {
	width := 0
	for row, err := range r.sheet.Pass(&r.surveying) {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		width = max(width, row.Width())
	}
	r.layout.addColumns(width)
	return nil
}

func (r *Run) shortenAll(ctx context.Context) error {
	l, size := r.layout, 0
	header := item{row: l.header.With(l.link, linkHeader).With(l.cause, causeHeader)}
	var batch []item
	if l.header.Line == 0 {
		batch = append(batch, header)
	}
	for row, err := range r.sheet.Rows() {
		if err != nil {
			return err
		}
		next := item{row: row}
		if row.Line == l.header.Line {
			next = header
		} else if row.Line > l.header.Line && !row.Blank() {
			if err := r.draft(&next); err != nil {
				return err
			}
			size += len(next.draft.URL.Value)
		}
		for _, cell := range row.Cells {
			size += cellBytes + len(cell)
		}
		if batch = append(batch, next); len(batch) >= batchRows || size >= batchBytes {
			if err := r.shorten(ctx, batch); err != nil {
				return err
			}
			batch, size = batch[:0], 0
		}
	}
	return r.shorten(ctx, batch)
}

func (r *Run) draft(it *item) error {
	d, row := r.request.Link, it.row
	it.draft = &d
	url, id, refusal := r.layout.read(row)
	if d.URL, d.Unreadable = optional.Of(url), refusal; id != "" {
		d.ExternalID = optional.Of(id)
	}
	if d.Unreadable != nil {
		return nil //nolint:nilerr // The draft carries its refusal.
	}
	var cells []string
	if id == "" {
		cells = r.layout.cells(row)
	}
	key := keyOf(&d, cells)
	count, _, err := r.alike.Get(key)
	if err != nil {
		return err
	}
	if count[0]++; count[0] == 1 {
		count[1] = row.Line
	} else if id != "" {
		it.repeats = count[1]
	}
	d.Once = fmt.Sprint(key, count[0])
	return r.alike.Put(key, count)
}

// keyOf finds a row's link again in a later run, so it must never change. It has what tells campaigns apart, and what
// tells rows apart: the ID, or without one every cell.
func keyOf(d *link.Draft, cells []string) string {
	tags := make([]string, len(d.Tags.Value))
	for i, typed := range d.Tags.Value {
		tags[i], _ = link.CleanTag("tags", typed) // Receive has checked them.
	}
	slices.Sort(tags)
	var utm []string
	for _, name := range link.CampaignNames {
		utm = append(utm, d.Campaign[name])
	}
	var key strings.Builder
	for _, list := range [][]string{{"campaign", d.URL.Value, d.ExternalID.Value, d.Source.Value}, slices.Compact(tags), utm, cells} {
		for _, part := range list {
			fmt.Fprintf(&key, "%d:%s", len(part), part)
		}
		key.WriteByte(';')
	}
	return key.String()
}

func (r *Run) shorten(ctx context.Context, batch []item) (err error) {
	var drafts []link.Draft
	for _, it := range batch {
		if it.draft != nil {
			drafts = append(drafts, *it.draft)
		}
	}
	var results []link.Result
	switch {
	case len(drafts) == 0:
		err = ctx.Err()
	case r.request.DryRun:
		results, err = r.links.Rehearse(ctx, r.caller, drafts, r.summary.Made)
	default:
		results, err = r.links.CreateMany(ctx, r.caller, drafts)
	}
	for i := 0; i < len(batch) && err == nil; i++ {
		row := batch[i].row
		if batch[i].draft != nil {
			row, err = r.finish(batch[i], &results[0])
			results = results[1:]
		}
		if err == nil {
			err = r.out.Copy(row)
		}
	}
	return err
}

// checkGuards keeps an open link from passing for the protected one that was asked for.
func checkGuards(d *link.Draft, result *link.Result) error {
	var lack string
	switch b := result.View.Behaviour(); {
	case result.Err != nil || !result.Reused || result.View.ID == 0:
		return result.Err
	case d.Password.Value != "" && b.PasswordHash == "":
		lack = "has no password"
	case d.Private.Value && !b.Private:
		lack = "is not private"
	default:
		return nil
	}
	return fault.New(fault.Conflict, "link_open", "its link from an earlier run "+lack+"; edit that link, or give another tag for new ones")
}

// finish counts a row, and returns it with its link or its cause.
func (r *Run) finish(it item, result *link.Result) (sheet.Row, error) {
	l, news := r.layout, spool.Row{Line: it.row.Line, Subject: text.Excerpt(it.draft.ExternalID.Value)}
	had := strings.TrimSpace(it.row.Text(l.link))
	if refusal := fault.From(checkGuards(it.draft, result)); refusal != nil {
		r.summary.Refused++
		news.Outcome, news.Code, news.Detail = spool.Refused, refusal.Code, refusal.Detail
		// A mailing would send the link that stayed, though it may be another campaign's.
		if had != "" {
			news.Detail += "; the row had the link " + sheet.Quote(had)
		}
		return it.row.With(l.link, "").With(l.cause, news.Detail), r.report(news)
	}
	if result.Reused {
		r.summary.Present++
	} else if r.summary.Made++; r.summary.Made == 1 {
		r.summary.ExpiresAt = result.View.ExpiresAt
	}
	row := it.row.With(l.link, result.View.ShortURL).With(l.cause, "")
	switch news.Outcome = spool.Noted; {
	case had != "" && !result.Reused:
		news.Code = "new_link"
		news.Detail = "it gets a new link in place of " + sheet.Quote(had) + ", since the row or the campaign has changed, or that link is gone"
	case had != "" && had != result.View.ShortURL && !r.request.DryRun:
		news.Code, news.Detail = "earlier_link", "it gets this campaign's earlier link in place of "+sheet.Quote(had)
	case it.repeats > 0:
		news.Code = "repeated_id"
		news.Detail = fmt.Sprintf("line %d has the same ID and URL, so only their order tells their links apart", it.repeats)
	default:
		return row, nil
	}
	return row, r.report(news)
}
