package link

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
)

// screening holds the operator's lists. Either may be nil.
type screening struct {
	Blocklist *blocklist.Lists
	Words     *code.Words
}

// verdicts holds the refusal, or nil, of each destination that has been judged.
type verdicts map[target]error

// screen refuses a link whose named fields have changed, if one of those leads somewhere that is blocked. So a
// blocked link can be mended a field at a time. A link that comes back is judged whole.
func (s *Service) screen(l *Link, changed []string, known verdicts) error {
	if s.Blocklist.Generation() == 0 {
		return nil
	}
	for _, t := range l.targets() {
		if field, _, _ := strings.Cut(t.field, "."); !slices.Contains(changed, field) && !slices.Contains(changed, "status") {
			continue
		}
		if _, judged := known[t]; !judged {
			known[t] = s.Blocklist.Refusal(t.field, t.url)
		}
		if known[t] != nil {
			return known[t]
		}
	}
	return nil
}

// prejudge judges an edit of a copy of the link, since patterns are too slow to be tried while other writes wait.
func (s *Service) prejudge(l Link, f *Fields, known verdicts) {
	if s.Blocklist.Generation() == 0 {
		return
	}
	changed, _ := f.applyTo(&l)
	if !l.DeletedAt.IsZero() {
		changed = append(changed, "status")
	}
	_ = s.screen(&l, changed, known)
}

// refuseBlocked names the first of the link's destinations that is blocked.
func (s *Service) refuseBlocked(l *Link) error {
	if s.Blocklist.Generation() == 0 {
		return nil
	}
	for _, t := range l.targets() {
		if err := s.Blocklist.Refusal(t.field, t.url); err != nil {
			return err
		}
	}
	return nil
}

// IsBlocked reports whether the blocklist stops a link that is not deleted.
func (s *Service) IsBlocked(l *Link) bool { return l.DeletedAt.IsZero() && s.refuseBlocked(l) != nil }

// statusOf is the link's own status, unless it is banned or blocked.
func (s *Service) statusOf(l *Link, now time.Time) Status {
	if s.isBanned(l) {
		return StatusBanned
	}
	if s.IsBlocked(l) {
		return Blocked
	}
	return l.Status(now)
}

// The low bits of a route's verdict. The others hold the generation of the lists that gave it.
const (
	verdictBlocked = 1 << iota
	verdictOpen
	verdictBits = iota
)

// Screen reports whether any of the route's destinations is blocked, and whether what a visitor adds to one might be.
// Until the lists change, asking again takes no lock and allocates nothing.
func (r *Route) Screen(lists *blocklist.Lists) (blocked, open bool) {
	generation := lists.Generation()
	if generation == 0 {
		return false, false
	}
	verdict := atomic.LoadUint64(&r.verdict)
	if verdict>>verdictBits != generation {
		verdict = generation<<verdictBits | r.judge(lists)
		atomic.StoreUint64(&r.verdict, verdict)
	}
	return verdict&verdictBlocked != 0, verdict&verdictOpen != 0
}

func (r *Route) judge(lists *blocklist.Lists) (verdict uint64) {
	l := Link{URL: r.URL}
	if r.Smart != nil {
		l.Details.Behaviour = r.Smart.Behaviour
	}
	for _, t := range l.targets() {
		if v := lists.Judge(t.url); v.Blocked {
			return verdictBlocked
		} else if v.Open {
			verdict = verdictOpen
		}
	}
	return verdict
}

// checkWords lets a code that is held already go on to the rules for those, so that its holder keeps the use of it.
func (s *Service) checkWords(custom string, home *domain.Domain) error {
	objection := s.Words.Objection(custom)
	if objection == "" {
		return nil
	}
	// The store has time limits of its own.
	if _, held, err := s.Store.LinkByCode(context.Background(), home.ID, custom); held || err != nil {
		return err
	}
	return fault.New(fault.Invalid, "reserved_code", fmt.Sprintf("the code %q %s", custom, objection)).On("code")
}

// numberDecently is number, but passes over the codes from the sequence that spell a listed word.
func (s *Service) numberDecently(ctx context.Context, plans []plan) error {
	// No list, however long, may keep a link from being made.
	const maxTries = 10
	for try := 1; ; try++ {
		if err := s.number(ctx, plans); err != nil || s.Words == nil || try == maxTries {
			return err
		}
		spoiled := false
		for i := range plans {
			if p := &plans[i]; p.refusal == nil && p.fromSequence() && s.Words.Spoil(p.link.Code) {
				p.link.ID, spoiled = 0, true
			}
		}
		if !spoiled {
			return nil
		}
	}
}
