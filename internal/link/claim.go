package link

import (
	"fmt"
	"iter"
	"slices"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/fault"
)

func (l *Link) claim(custom bool) Claim {
	return Claim{
		DomainID: l.DomainID, Folded: code.Fold(l.Code), Code: l.Code, LinkID: l.ID, SpaceID: l.SpaceID, Custom: custom,
	}
}

// checkFree refuses l's code unless nobody has held it, l holds it, or a deleted link of l's space did and has no verdict against it.
func checkFree(tx Tx, l *Link) error {
	claim, taken := tx.Claim(l.DomainID, l.Code)
	if !taken {
		return checkNotForwarded(tx, l)
	}
	if claim.LinkID == l.ID {
		return nil
	}
	if claim.SpaceID == l.SpaceID {
		if holder, _ := tx.Link(claim.LinkID); !holder.keepsCodes() {
			return nil
		}
	}
	return codeTaken(l.Code)
}

func codeTaken(code string) error {
	return fault.New(fault.Conflict, "code_taken", fmt.Sprintf("the code %q is taken", code)).On("code")
}

// checkNotForwarded keeps the paths below a link that forwards them, which may be printed too, from other spaces.
// Below a link with a verdict against it, its own space gets none either.
func checkNotForwarded(tx Tx, l *Link) error {
	for prefix := range Prefixes(l.Code) {
		// A code in another case would catch those paths too.
		claims := tx.SimilarClaims(l.DomainID, prefix)
		if claim, taken := tx.Claim(l.DomainID, prefix); taken {
			claims = append(claims, claim)
		}
		for _, claim := range claims {
			holder, _ := tx.Link(claim.LinkID)
			if holder.Behaviour().ForwardPath && (claim.SpaceID != l.SpaceID || holder.ID != l.ID && holder.Flags.Has(Banned|Warned)) {
				return fault.New(fault.Conflict, "code_taken", fmt.Sprintf("the codes below %q are taken", prefix+"/")).On("code")
			}
		}
	}
	return nil
}

// maxForwardingDepth bounds the look-ups that one path can cause. It is the most slashes in a code that forwards its path.
const maxForwardingDepth = 8

// Prefixes yields what precedes each of a path's first slashes, longest first.
func Prefixes(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var ends []int
		for i := 1; i < len(path) && len(ends) <= maxForwardingDepth; i++ {
			if path[i] == '/' {
				ends = append(ends, i)
			}
		}
		for _, end := range slices.Backward(ends) {
			if !yield(path[:end]) {
				return
			}
		}
	}
}
