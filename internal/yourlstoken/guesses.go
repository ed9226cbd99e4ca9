package yourlstoken

import (
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	wrongPerAddress = 30
	wrongPerNode    = 600
	knownAddresses  = 1 << 10
)

var everyone = throttle.ID(0)

// guesses guards tokens of only 40 bits, for which the limit on wrong keys is not enough: that spares private addresses,
// lets a blocked address go on trying for keys in use, and does not see a guesser with many addresses.
type guesses struct {
	wrongKeys           *throttle.Strikes
	perAddress, perNode *throttle.Limiter
	// known holds addresses that have sent a right token. Guessers elsewhere cannot shut them out.
	known [knownAddresses]atomic.Uint64
}

func newGuesses(wrongKeys *throttle.Strikes) *guesses {
	return &guesses{
		wrongKeys:  wrongKeys,
		perAddress: throttle.New(throttle.Rate{Count: wrongPerAddress, Per: time.Minute}, 0),
		perNode:    throttle.New(throttle.Rate{Count: wrongPerNode, Per: time.Minute}, 0),
	}
}

// try returns the key hash of the token that find finds, or else wrong.
func (g *guesses) try(from netip.Addr, wrong error, find func() (Token, bool, error)) (string, error) {
	if err := g.check(from); err != nil {
		return "", err
	}
	token, found, err := find()
	if err == nil {
		// Many guesses at once all pass the first check.
		err = g.check(from)
	}
	if err != nil {
		return "", err
	}
	address, now := throttle.Address(from), time.Now()
	if !found {
		g.wrongKeys.Note(from, now)
		g.perAddress.Take(address, now)
		g.perNode.Take(everyone, now)
		return "", wrong
	}
	g.known[address%knownAddresses].Store(uint64(address))
	return token.KeyHash, nil
}

func (g *guesses) check(from netip.Addr) error {
	address, now := throttle.Address(from), time.Now()
	if wait := max(g.wrongKeys.Blocked(from, now), g.perAddress.Wait(address, now)); wait > 0 {
		return fault.Later("too_many_failures", "this address has sent too many wrong signatures", now.Add(wait))
	}
	if wait := g.perNode.Wait(everyone, now); wait > 0 && g.known[address%knownAddresses].Load() != uint64(address) {
		return fault.Later("too_many_failures", "the server has had too many wrong signatures; a Jaunt key still works", now.Add(wait))
	}
	return nil
}
