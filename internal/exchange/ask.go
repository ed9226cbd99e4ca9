package exchange

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	// A region that has not answered in time is left alone for this long, so that a partition slows few visitors.
	restAfterSilence = 2 * time.Second
	// viewFor is how long the roster and the highest ID are believed.
	viewFor = time.Second
	// headroom is how far beyond twice the highest known ID a region may have got with its leases.
	headroom = 64 << 20
)

// A node asks no more often than this. Guesses have their own allowance, so they cannot use up that of generated codes.
var (
	generatedRate = throttle.Rate{Count: 200, Per: time.Second}
	otherRate     = throttle.Rate{Count: 20, Per: time.Second}
	addressRate   = throttle.Rate{Count: 2, Per: time.Second}
	codeRate      = throttle.Rate{Count: 2, Per: time.Second}
)

type codeRequest struct {
	DomainID int64  `json:"domain"`
	Code     string `json:"code"`
}

var aboutCode = &Method[codeRequest, []region.Record]{Name: "code", Within: 400 * time.Millisecond}

// Links is the part of the store that knows the highest ID.
type Links interface {
	NewestLinkID(ctx context.Context) (int64, error)
}

// Asker fetches a link that is too new to have arrived by itself. It is safe for concurrent use.
type Asker struct {
	exchange *Exchange
	codes    *code.Generator
	links    Links

	generated, other, byAddress, byCode *throttle.Limiter
	asking                              singleflight.Group
	// silentAt has, for each region, when it last failed to answer, in nanoseconds.
	silentAt [region.Last + 1]atomic.Int64
	asked    atomic.Int64

	reading sync.Mutex
	view    atomic.Pointer[view]
}

type view struct {
	others  []region.ID
	ceiling int64
	readAt  time.Time
}

func (e *Exchange) NewAsker(codes *code.Generator, links Links) *Asker {
	a := &Asker{
		exchange: e, codes: codes, links: links,
		generated: throttle.New(generatedRate, 0), other: throttle.New(otherRate, 0),
		byAddress: throttle.New(addressRate, 0), byCode: throttle.New(codeRate, 0),
	}
	a.view.Store(&view{})
	return a
}

func (e *Exchange) serveCodes() {
	aboutCode.Serve(e, func(ctx context.Context, _ region.ID, r codeRequest) ([]region.Record, error) {
		return e.AboutCode(ctx, r.DomainID, r.Code)
	})
}

// Asked counts the calls to other regions.
func (a *Asker) Asked() int64 { return a.asked.Load() }

// Ask reports whether another region had the code, whose link is then stored here.
func (a *Asker) Ask(domainID int64, written string, visitor netip.Addr) bool {
	v := a.currentView()
	if len(v.others) == 0 {
		return false
	}
	key := strconv.FormatInt(domainID, 10) + " " + written
	found, _, _ := a.asking.Do(key, func() (any, error) {
		now, homes, allowance := time.Now(), a.homesOf(written, v), a.generated
		if len(homes) == 0 {
			// Any region may have granted a custom code.
			if homes, allowance = slices.Clone(v.others), a.other; a.byAddress.Take(throttle.Address(visitor), now).Refused {
				return false, nil
			}
		}
		homes = slices.DeleteFunc(homes, func(id region.ID) bool {
			// A silence that lies ahead is from before the clock was set back.
			return now.Sub(time.Unix(0, a.silentAt[id].Load())).Abs() < restAfterSilence
		})
		if len(homes) == 0 || a.byCode.Take(throttle.Text(key), now).Refused || allowance.Take(0, now).Refused {
			return false, nil
		}
		return a.askAll(homes, codeRequest{domainID, written}), nil
	})
	return found == true
}

// homesOf returns the other regions that may have generated a code. For a guess, that is nearly always none.
func (a *Asker) homesOf(written string, v *view) (homes []region.ID) {
	for _, number := range a.codes.Numbers(written) {
		if seat := region.SeatOf(number); number < v.ceiling && slices.Contains(v.others, seat) && !slices.Contains(homes, seat) {
			homes = append(homes, seat)
		}
	}
	return homes
}

// askAll waits only for the first region that has the code.
func (a *Asker) askAll(homes []region.ID, r codeRequest) bool {
	ctx, answers := context.Background(), make(chan bool, len(homes))
	a.asked.Add(int64(len(homes)))
	for _, home := range homes {
		go func() {
			records, err := aboutCode.Call(ctx, a.exchange, home, r)
			if errors.Is(err, context.DeadlineExceeded) {
				a.silentAt[home].Store(time.Now().UnixNano())
			} else if err == nil {
				_, err = a.exchange.Absorb(ctx, home, records)
			}
			answers <- err == nil && len(records) > 0
		}()
	}
	for range homes {
		if <-answers {
			return true
		}
	}
	return false
}

// currentView keeps the last one while the store does not answer, or another visitor is reading it.
func (a *Asker) currentView() *view {
	v := a.view.Load()
	if time.Since(v.readAt) < viewFor {
		return v
	}
	if len(v.others) == 0 {
		a.reading.Lock()
	} else if !a.reading.TryLock() {
		return v
	}
	defer a.reading.Unlock()
	if v = a.view.Load(); time.Since(v.readAt) < viewFor {
		return v
	}
	ctx, cancel := context.WithTimeout(context.Background(), aboutCode.Within)
	defer cancel()
	next := view{others: v.others, ceiling: max(v.ceiling, headroom)}
	if roster, err := a.exchange.Store.Roster(ctx); err == nil {
		next.others = roster.Others(a.exchange.here)
	}
	if newest, _ := a.links.NewestLinkID(ctx); newest > 0 {
		next.ceiling = 2*newest + headroom
	}
	next.readAt = time.Now()
	a.view.Store(&next)
	return &next
}
