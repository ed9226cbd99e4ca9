// Package door decides, for every way in, whether a call may begin: by its key, the rate limits and the quota of calls.
package door

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/throttle"
)

const knownKeys = 1 << 16

type Door struct {
	Keys   *apikey.Service
	Quotas *quota.Service
	// A limit that is nil is off.
	PerKey, PerAddress *throttle.Limiter
	Failures           *throttle.Strikes
	// AdminKeyHash opens the door to a blocked address even the first time.
	AdminKeyHash string

	// known holds keys that have been valid, so that a guesser does not shut out the others at the same address.
	known [knownKeys]atomic.Uint64
}

// Authenticate says who holds the key with this hash. For an address that has sent too many wrong keys, it looks
// only at those that it knows.
func (d *Door) Authenticate(ctx context.Context, from netip.Addr, hash string) (access.Caller, error) {
	if d.Failures == nil {
		return d.Keys.AuthenticateHash(ctx, hash)
	}
	mark := uint64(throttle.Text(hash))
	slot := &d.known[mark%knownKeys]
	known := slot.Load() == mark
	if !known && hash != d.AdminKeyHash {
		now := time.Now()
		if wait := d.Failures.Blocked(from, now); wait > 0 {
			return access.Caller{}, fault.Later("too_many_failures",
				"this address has reached the limit of "+describe(d.Failures.Rate(), "wrong keys"), now.Add(wait))
		}
	}
	caller, err := d.Keys.AuthenticateHash(ctx, hash)
	if fault.Is(err, fault.Unauthenticated) {
		slot.CompareAndSwap(mark, 0)
		d.Failures.Note(from, time.Now())
	} else if err == nil && !known {
		slot.Store(mark)
	}
	return caller, err
}

// Admit counts a call against the rate limits, and then against the quotas.
func (d *Door) Admit(ctx context.Context, from netip.Addr, caller access.Caller) (throttle.Verdict, error) {
	observe.Identify(ctx, caller)
	verdict, err := d.Pace(from, caller)
	if err != nil || caller.KeyID == apikey.AdminKeyID {
		return verdict, err
	}
	return verdict, d.Quotas.SpendCall(ctx, caller)
}

// Pace is Admit for a call that costs no quota. The caller may be one without a key.
func (d *Door) Pace(from netip.Addr, caller access.Caller) (verdict throttle.Verdict, err error) {
	if d.PerKey == nil && d.PerAddress == nil || caller.KeyID == apikey.AdminKeyID {
		return verdict, nil
	}
	now := time.Now()
	// A call that one limit refuses must not use up the other.
	// All the browsers in which an account has signed in count as one key.
	if key := cmp.Or(caller.KeyID, -caller.AccountID); key != 0 && !caller.Anonymous && d.PerAddress.Wait(throttle.Address(from), now) == 0 {
		if verdict = d.PerKey.Take(throttle.ID(key), now); verdict.Refused {
			return verdict, tooFast("key", d.PerKey, now.Add(verdict.Reset))
		}
	}
	if verdict = verdict.Tighter(d.PerAddress.Take(throttle.Address(from), now)); verdict.Refused {
		return verdict, tooFast("address", d.PerAddress, now.Add(verdict.Reset))
	}
	return verdict, nil
}

func tooFast(who string, limiter *throttle.Limiter, until time.Time) error {
	return fault.Later("rate_limited", fmt.Sprintf("this %s has reached the limit of %s", who, describe(limiter.Rate(), "calls")), until)
}

func describe(rate throttle.Rate, things string) string {
	return fmt.Sprintf("%d %s in %d s", rate.Count, things, throttle.Seconds(rate.Per))
}
