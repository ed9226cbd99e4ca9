package stats

import "bytes"

const maxDoubtful = 1024

// A pairing compares the clicks of one link at one time: those that are stored, and then those that a source offers. As
// many are fresh as the source has more. Visitors only tell which ones, because a source may mask an address later.
type pairing struct {
	at, linkID int64
	fresh      func(visit []byte)

	// visitors counts the stored clicks of each, and unmatched all those that no offer has been paired with.
	visitors  map[uint64]int
	unmatched int
	// doubtful offers are from no stored visitor. They pass for the unmatched clicks unless better ones follow.
	doubtful [][]byte
}

func (p *pairing) moveTo(at, linkID int64) {
	if at == p.at && linkID == p.linkID {
		return
	}
	if len(p.visitors) > maxDoubtful {
		p.visitors = nil // clearing a map takes as long as it was ever large
	}
	clear(p.visitors)
	p.at, p.linkID, p.unmatched, p.doubtful = at, linkID, 0, p.doubtful[:0]
}

func (p *pairing) addStored(visitor uint64) {
	if p.visitors == nil {
		p.visitors = map[uint64]int{}
	}
	p.visitors[visitor]++
	p.unmatched++
}

func (p *pairing) offer(visitor uint64, visit []byte) {
	switch {
	case p.unmatched == 0:
		p.fresh(visit)
	case p.visitors[visitor] > 0:
		p.visitors[visitor]--
		p.unmatched--
	case len(p.doubtful) == maxDoubtful:
		p.unmatched--
	default:
		p.doubtful = append(p.doubtful, bytes.Clone(visit))
	}
	if last := len(p.doubtful) - 1; last >= p.unmatched {
		p.fresh(p.doubtful[last])
		p.doubtful = p.doubtful[:last]
	}
}
