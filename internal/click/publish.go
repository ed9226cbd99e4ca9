package click

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/journal"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
)

const (
	publishedBookmark = "published"
	passedBookmark    = "passed"
	maxPublishedRows  = 4096
	maxPublishedBytes = 1 << 20
	// A stop waits no longer than this for the publisher.
	lastPublishWithin = 2 * time.Second
)

// Publisher hands clicks to other programs and nodes.
type Publisher interface {
	// PublishClicks may be given the same clicks again, in other batches. It keeps no reference to the batch.
	PublishClicks(ctx context.Context, b *Batch) error
}

// Publishing counts the publisher's clicks since Start.
type Publishing struct {
	// Skipped were given up to keep room in the journal.
	Published, Skipped int64
	BacklogBytes       int64
	Err                error
}

// outlet feeds the publisher. It reads and enriches for itself, so the other sinks never wait for it.
type outlet struct {
	journal   *journal.Journal
	publisher Publisher
	log       *slog.Logger
	enricher  *enricher
	health    health
	// saved receives when the other sinks may need less of the journal.
	saved chan struct{}

	// moving guards the reader and each move of the position. It is never held over a call to the publisher.
	moving   sync.Mutex
	reader   *journal.Reader
	position atomic.Uint64
	// passed counts the clicks before the position, if numbered.
	passed   uint64
	numbered bool

	published, skipped       atomic.Int64
	skipWarning, saveWarning rarely.Gate
}

func newOutlet(j *journal.Journal, options *Options) *outlet {
	o := &outlet{
		journal: j, publisher: options.Publisher, log: options.Log, enricher: newEnricher(options.HashKey, options.Places),
		health: health{step: "publish", log: options.Log}, saved: make(chan struct{}, 1),
		reader: j.NewReader(maxPublishedRows, maxPublishedBytes),
	}
	o.position.Store(j.Bookmark(publishedBookmark))
	j.Reconcile(o.position.Load())
	if o.numbered = options.Numbered; o.numbered {
		o.passed = j.Bookmark(passedBookmark)
	}
	return o
}

// Publishing is zero without a Publisher.
func (p *Pipeline) Publishing() Publishing {
	o := p.outlet
	if o == nil {
		return Publishing{}
	}
	_, err := o.health.state()
	return Publishing{BacklogBytes: p.journal.BytesAfter(o.position.Load()), Published: o.published.Load(), Skipped: o.skipped.Load(), Err: err}
}

func (p *Pipeline) keepPublishing(ctx context.Context) {
	o, grown := p.outlet, p.journal.Listen()
	for ctx.Err() == nil {
		if !o.behind() {
			_ = o.health.note(ctx, nil)
			select {
			case <-ctx.Done():
			case <-grown:
			}
		} else if o.health.note(ctx, o.publishNext(ctx)) == nil {
			p.askForSave()
		} else {
			backOff, _ := o.health.state()
			pause.For(ctx, backOff)
		}
	}
}

func (o *outlet) behind() bool { return o.position.Load() < o.journal.End() }

func (o *outlet) publishNext(ctx context.Context) error {
	from, err := o.read()
	batch := &o.enricher.batch
	if err == nil && len(batch.Rows) > 0 {
		err = o.publisher.PublishClicks(ctx, batch)
	}
	if err != nil {
		return fmt.Errorf("publish clicks: %w", err)
	}
	o.moving.Lock()
	defer o.moving.Unlock()
	// Otherwise the batch was skipped meanwhile, and has been counted as that.
	if o.position.Load() == from {
		o.published.Add(int64(len(batch.Rows)))
		o.moveTo(batch.To, int64(len(batch.Rows)))
	}
	return nil
}

func (o *outlet) read() (from uint64, err error) {
	o.moving.Lock()
	defer o.moving.Unlock()
	e := o.enricher
	e.reset()
	from, e.batch.Journal = o.position.Load(), o.journal.ID()
	e.batch.From, e.batch.Earlier = from, o.passed
	e.batch.To, err = o.reader.Read(from, o.journal.End(), e.add)
	return from, err
}

func (o *outlet) moveTo(position uint64, clicks int64) {
	o.position.Store(position)
	err := o.journal.SaveBookmark(publishedBookmark, position)
	if o.numbered {
		o.passed += uint64(clicks)
		err = errors.Join(err, o.journal.SaveBookmark(passedBookmark, o.passed))
	}
	if err != nil && o.saveWarning.Open(time.Now(), complainEvery) {
		o.log.Warn("cannot save how far clicks are published; the next start will publish some again", "error", err)
	}
}

func (o *outlet) publishRest(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastPublishWithin)
	defer cancel()
	for o.behind() {
		if err := o.publishNext(ctx); err != nil {
			o.log.Warn("some clicks wait in the journal to be published at the next start", "error", err)
			return
		}
	}
}
