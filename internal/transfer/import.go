package transfer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/files"
	"github.com/jaunt/jaunt/internal/spool"
)

// A parcel is sent off early if its rows are heavy or its source is slow.
const (
	parcelClicks = 8192
	usualWeight  = 1024
	parcelAge    = 2 * time.Second
)

// Import is a source that has been recognised, and is ready to run.
type Import struct {
	service    *Service
	caller     access.Caller
	request    Request
	rehearsing bool

	turn   *spool.Turn
	source source.Source
	homes  *homes
	links  *link.Importer
}

func (m *Import) Progress() float64 { return m.source.Progress() }

func (m *Import) Close() { m.turn.End() }

// parcel is a run of the source's items.
type parcel struct {
	// Each row that is not refused has the next arrival.
	rows     []row
	arrivals []link.Arrival
	batch    *link.Batch
	clicks   []placedClick
	bytes    int
	began    time.Time
}

type row struct {
	line     int64
	refusal  error
	address  source.Address
	withheld string
	losses   []string
}

type placedClick struct {
	line, domainID int64
	*source.Click
}

// Run reads and checks one parcel while the one before is stored. What it has stored when it fails stays, and is
// found by the next run.
func (m *Import) Run(ctx context.Context, report func(spool.Row) error) (Summary, error) {
	t, err := m.newTally(ctx, report)
	if err != nil {
		return Summary{}, err
	}
	defer t.close()
	parcels := make(chan *parcel)
	work, workCtx := errgroup.WithContext(ctx)
	var spoiled error
	work.Go(func() error {
		defer close(parcels)
		// The rows before a break in the source are stored all the same.
		spoiled = m.read(workCtx, parcels)
		return nil
	})
	work.Go(func() error {
		for p := range parcels {
			if err := t.store(workCtx, p); err != nil {
				return err
			}
		}
		return nil
	})
	if err := work.Wait(); err != nil {
		return Summary{}, err
	}
	if spoiled != nil {
		return Summary{}, spoiled
	}
	if noter, has := m.source.(files.Noter); has {
		t.Notes = noter.Notes()
	}
	t.Notes = append(t.Notes, m.homes.notes...)
	err = t.finish(ctx)
	return t.Summary, err
}

func (m *Import) read(ctx context.Context, parcels chan<- *parcel) error {
	p := &parcel{began: time.Now()}
	send := func() (err error) {
		full := p
		p = &parcel{rows: make([]row, 0, len(full.rows)), arrivals: make([]link.Arrival, 0, len(full.arrivals))}
		if full.batch, err = m.links.Plan(full.arrivals); err != nil {
			return err
		}
		select {
		case parcels <- full:
			p.began = time.Now()
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := m.source.Read(ctx, func(item source.Item) error {
		if err := m.pack(ctx, p, item); err != nil {
			return err
		}
		size := m.links.BatchSize()
		if len(p.rows) < size && len(p.clicks) < parcelClicks && p.bytes < size*usualWeight && time.Since(p.began) < parcelAge {
			return nil
		}
		return send()
	})
	if last := send(); err == nil || errors.Is(err, context.Canceled) {
		return last
	}
	return err
}

func (m *Import) pack(ctx context.Context, p *parcel, item source.Item) error {
	switch {
	case item.Refusal != nil:
		refused := row{line: item.Line, refusal: item.Refusal}
		if item.Link != nil {
			refused.address = item.Link.Address
		}
		p.rows = append(p.rows, refused)
	case item.Click != nil:
		at, err := m.homes.of(ctx, item.Click.Host)
		placed := placedClick{line: item.Line, Click: item.Click}
		if at.Domain != nil {
			placed.domainID = at.ID
		}
		p.clicks, p.bytes = append(p.clicks, placed), p.bytes+len(placed.UserAgent)+len(placed.Referrer)
		return err
	case item.Link != nil:
		return m.packLink(ctx, p, item.Line, item.Link)
	}
	return nil
}

// packLink makes one link on each domain that the source's has an address on. The counts go to the first that can
// be served here.
func (m *Import) packLink(ctx context.Context, p *parcel, line int64, l *source.Link) error {
	first := len(p.arrivals)
	counted, countedMoved, refused := -1, false, false
	for i := -1; i < len(l.Others); i++ {
		address := l.Address
		if i >= 0 {
			address = l.Others[i]
		}
		at, err := m.homes.of(ctx, address.Host)
		if err != nil {
			return err
		}
		if at.refusal != nil {
			p.rows, refused = append(p.rows, row{line: line, refusal: at.refusal, address: address}), true
			continue
		}
		// A code that was cut from a short URL holds the base path, which the default domain has already.
		if rest, below := strings.CutPrefix(address.Code, at.Prefix); below && rest != "" {
			address.Code = rest
		}
		if same := slices.IndexFunc(p.arrivals[first:], func(a link.Arrival) bool { return a.Home == at.Domain }); same >= 0 {
			a := &p.arrivals[first+same]
			a.Aliases, p.bytes = append(a.Aliases, address.Code), p.bytes+len(address.Code)
			continue
		}
		if counted < 0 || countedMoved && !at.moved {
			counted, countedMoved = len(p.arrivals), at.moved
		}
		a := link.Arrival{Fields: l.Fields, Home: at.Domain, CreatedAt: l.CreatedAt, UpdatedAt: l.UpdatedAt, ClicksSpent: l.ClicksSpent}
		a.Code = optional.Value[string]{Given: address.Code != "", Value: address.Code}
		if l.Withheld != "" {
			a.Paused = optional.Of(true)
		}
		p.arrivals = append(p.arrivals, a)
		p.rows = append(p.rows, row{line: line, address: address, withheld: l.Withheld, losses: l.Losses})
		p.bytes += weight(l)
	}
	// A refused address would get the counts too, once its domain is there.
	if counted >= 0 && (!countedMoved || !refused) {
		a := &p.arrivals[counted]
		a.Visits, a.Bots, a.Counted, a.LastClickAt = min(l.Visits, maxVisits), l.Bots, l.Counted, l.LastClickAt
	}
	return nil
}

// maxVisits keeps a sum of counters from overflowing.
const maxVisits = 1 << 40

// weight is roughly what a link takes of memory beyond its fixed part.
func weight(l *source.Link) int {
	bytes := len(l.Address.Code) + len(l.URL.Value) + len(l.Title.Value) + len(l.Description.Value) + len(l.ExternalID.Value) + len(l.Source.Value)
	for _, tag := range l.Tags.Value {
		bytes += len(tag) + 16
	}
	if len(l.Rules.Value)+len(l.Variants.Value) > 0 {
		bytes += 16 << 10
	}
	return bytes
}
