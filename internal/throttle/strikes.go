package throttle

import (
	"log/slog"
	"net/netip"
	"time"

	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/rarely"
)

// Strikes blocks the addresses that fail too often, but for those that may stand for many people. A nil Strikes
// blocks nobody.
type Strikes struct {
	*Limiter
	// spared counts only to know when to warn.
	spared  *Limiter
	trust   *proxy.Trust
	log     *slog.Logger
	warning rarely.Gate
}

// NewStrikes returns nil for the zero Rate. The log should say which setting the rate is from.
func NewStrikes(rate Rate, penalty time.Duration, trust *proxy.Trust, log *slog.Logger) *Strikes {
	if rate.Count == 0 {
		return nil
	}
	return &Strikes{Limiter: New(rate, penalty), spared: New(rate, 0), trust: trust, log: log}
}

// Note counts a failure.
func (s *Strikes) Note(address netip.Addr, now time.Time) {
	switch {
	case s == nil:
	case !s.trust.StandsForMany(address):
		s.Take(Address(address), now)
	case s.spared.Take(Address(address), now).Remaining == 0 && s.warning.Open(now, time.Hour):
		s.log.Warn("a loopback, private or proxy's address has reached a limit, and is not blocked since it may stand for "+
			"many visitors; if Jaunt is behind a proxy, name it in trusted-proxies and have it send X-Forwarded-For", "address", address)
	}
}

// AnyBlocked is far cheaper than finding out a request's address.
func (s *Strikes) AnyBlocked(now time.Time) bool { return s != nil && s.AnyFull(now) }

// Blocked is how much longer the address stays blocked, or 0. It takes no lock and allocates nothing.
func (s *Strikes) Blocked(address netip.Addr, now time.Time) time.Duration {
	if !s.AnyBlocked(now) {
		return 0
	}
	return s.Wait(Address(address), now)
}
