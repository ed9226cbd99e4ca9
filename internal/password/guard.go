package password

import (
	"context"
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

// allowance lets a burst of failures through, and then one in each period.
type allowance struct {
	burst int64
	every time.Duration
}

var (
	perAddress = allowance{burst: 5, every: time.Minute}
	// It takes sixty addresses to keep this used up, so one guesser cannot shut everyone out.
	perTarget = allowance{burst: 100, every: time.Second}
)

// Hashing bounds the rate of failures, so few buckets are in use at once, and guessers rarely share one.
const buckets = 1 << 15

// Guard checks guesses at passwords, and limits the wrong ones by address and by target, in fixed memory.
type Guard struct {
	hasher *Hasher
	seed   maphash.Seed
	// shared is nil unless other nodes count too.
	shared Debts
	secret []byte

	mu sync.Mutex
	// Each bucket holds the time, in Unix nanoseconds, at which it will have forgiven all failures.
	byAddress, byTarget [buckets]int64
}

func NewGuard(hasher *Hasher) *Guard { return &Guard{hasher: hasher, seed: maphash.MakeSeed()} }

// Guess is one try at the password of a target, such as a link.
type Guess struct {
	Target         int64
	From           netip.Addr
	At             time.Time
	Hash, Password string
}

// network is the same for a whole /64, which one household has.
func (g *Guess) network() netip.Prefix {
	network, _ := g.From.Prefix(min(g.From.BitLen(), 64))
	return network
}

// Verdict has a Wait if the guess came too soon after wrong ones, and was not looked at.
type Verdict struct {
	Right bool
	Wait  time.Duration
}

func (g *Guard) Check(ctx context.Context, guess Guess) (v Verdict, err error) {
	if v.Wait = g.wait(&guess); v.Wait > 0 {
		return v, nil
	}
	err = g.hasher.inTurn(ctx, func() {
		// The guesses that queued together must not all get a turn.
		if v.Wait = g.wait(&guess); v.Wait > 0 {
			return
		}
		if v.Right = matches(guess.Hash, guess.Password); !v.Right {
			g.charge(&guess)
			g.chargeShared(&guess)
		}
	})
	return v, err
}

func (g *Guard) bucketsOf(guess *Guess) (address, target *int64) {
	type guesser struct {
		target  int64
		network netip.Prefix
	}
	return &g.byAddress[maphash.Comparable(g.seed, guesser{guess.Target, guess.network()})%buckets],
		&g.byTarget[maphash.Comparable(g.seed, guess.Target)%buckets]
}

func (g *Guard) wait(guess *Guess) time.Duration {
	if wait := g.ownWait(guess); wait > 0 {
		return wait
	}
	return g.sharedWait(guess)
}

func (g *Guard) ownWait(guess *Guess) time.Duration {
	address, target := g.bucketsOf(guess)
	g.mu.Lock()
	defer g.mu.Unlock()
	return max(0, perAddress.wait(*address, guess.At), perTarget.wait(*target, guess.At))
}

func (a allowance) wait(clearAt int64, now time.Time) time.Duration {
	return a.waitFor(time.Duration(clearAt - now.UnixNano()))
}

func (a allowance) waitFor(debt time.Duration) time.Duration {
	// Rounding down keeps the order in which simultaneous guesses arrive from mattering.
	return (debt - time.Duration(a.burst-1)*a.every).Truncate(time.Second)
}

func (g *Guard) charge(guess *Guess) {
	address, target := g.bucketsOf(guess)
	g.mu.Lock()
	defer g.mu.Unlock()
	*address = max(*address, guess.At.UnixNano()) + int64(perAddress.every)
	*target = max(*target, guess.At.UnixNano()) + int64(perTarget.every)
}
