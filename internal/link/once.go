package link

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// onceDigest shares the table of reuse. It is stored, so it must never change.
func (l *Link) onceDigest(key string) int64 {
	if key == "" {
		return 0
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "once:%d:%d:%s", l.SpaceID, l.DomainID, key))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// wantMade has the links that madeOnce will find read together.
func wantMade(tx Tx, plans []plan) {
	for i := range plans {
		if p := &plans[i]; p.refusal == nil && p.once != 0 {
			if id, found := tx.Reusable(p.once); found {
				tx.WantLink(id)
			}
		}
	}
}

func madeOnce(tx Tx, p *plan) (made Link, found bool) {
	if p.once == 0 {
		return made, false
	}
	id, found := tx.Reusable(p.once)
	if found {
		made, found = tx.Link(id)
	}
	return made, found && made.SpaceID == p.link.SpaceID && made.DeletedAt.IsZero()
}
