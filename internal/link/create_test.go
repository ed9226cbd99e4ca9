package link

import (
	"errors"
	"testing"
)

// heldOnce is a transaction in which a code is held on the first try only.
type heldOnce struct {
	Tx
	tries int
}

func (h *heldOnce) AddClaim(Claim) bool {
	h.tries++
	return h.tries > 1
}

func TestAPlanThatLostItsIDClaimsNothingUntilItHasANewOne(t *testing.T) {
	tx, p := &heldOnce{}, &plan{link: Link{ID: 7, Code: "drawn"}}
	for try := range 2 {
		l := p.link
		if _, err := new(Service).claimCode(tx, p, &l); !errors.Is(err, errCodeHeld) {
			t.Errorf("try %d, with the ID %d, gave %v", try, l.ID, err)
		}
	}
}
