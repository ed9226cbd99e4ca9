// Package anonymous shortens URLs for visitors without an account. The caller that acts for them never leaves this
// package, so making one plain link is all that they can do.
package anonymous

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/door"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/throttle"
)

type Service struct {
	Store  Store
	Spaces *space.Service
	Links  *link.Service
	IDs    *sequence.Allocator
	Door   *door.Door
	// PerAddress is nil for no limit.
	PerAddress *throttle.Limiter

	home atomic.Pointer[Home]
}

// Shorten counts every try against the address, so that nobody can probe the blocklists for free.
func (s *Service) Shorten(ctx context.Context, from netip.Addr, url string) (view link.View, rate throttle.Verdict, err error) {
	now := time.Now()
	if rate = s.PerAddress.Take(throttle.Address(from), now); rate.Refused {
		return view, rate, fault.Later("rate_limited", fmt.Sprintf(
			"this address has reached the limit of %d tries without an account; try again in %v",
			rate.Limit, time.Duration(throttle.Seconds(rate.Reset))*time.Second), now.Add(rate.Reset))
	}
	// Other schemes open apps or dial numbers. What cannot be cleaned, Create refuses.
	if cleaned, err := destination.Clean(url); err == nil && !isWeb(cleaned.URL) {
		return view, rate, fault.Field("url", "without an account, the destination must be an http:// or https:// URL")
	}
	home, err := s.Home(ctx)
	if err != nil {
		return view, rate, err
	}
	if s.Links.Bans.Has(home.AccountID) {
		return view, rate, fault.New(fault.Forbidden, "account_banned", "an administrator has stopped links that are made without an account")
	}
	caller := access.Caller{AccountID: home.AccountID, Kind: access.SpaceKey, SpaceID: home.SpaceID, Role: access.Editor, Anonymous: true}
	general, err := s.Door.Admit(ctx, from, caller)
	if rate = rate.Tighter(general); err != nil {
		return view, rate, err
	}
	view, _, err = s.Links.Create(ctx, caller, link.Draft{Fields: link.Fields{URL: optional.Of(url)}})
	return view, rate, err
}

func isWeb(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}
