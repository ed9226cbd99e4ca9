package password

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// Debts holds, for all nodes, how long it takes until failures are forgiven. Its calls must fail soon if it is away.
type Debts interface {
	Debts(names ...string) ([]time.Duration, error)
	Charge(name string, amount time.Duration) error
}

// Share makes a guard that is not in use yet count across nodes too. The secret keeps addresses from the debts.
func (g *Guard) Share(debts Debts, secret []byte) { g.shared, g.secret = debts, secret }

func (g *Guard) sharedNames(guess *Guess) (address, target string) {
	mac := hmac.New(sha256.New, g.secret)
	fmt.Fprint(mac, "guesser:", guess.Target, guess.network())
	return hex.EncodeToString(mac.Sum(nil)[:12]), fmt.Sprint("link-", guess.Target)
}

// sharedWait is 0 while the debts are away. The guard's own count holds either way.
func (g *Guard) sharedWait(guess *Guess) time.Duration {
	if g.shared == nil {
		return 0
	}
	debts, err := g.shared.Debts(g.sharedNames(guess))
	if err != nil {
		return 0
	}
	return max(0, perAddress.waitFor(debts[0]), perTarget.waitFor(debts[1]))
}

func (g *Guard) chargeShared(guess *Guess) {
	if g.shared == nil {
		return
	}
	if address, target := g.sharedNames(guess); g.shared.Charge(address, perAddress.every) == nil {
		_ = g.shared.Charge(target, perTarget.every)
	}
}
