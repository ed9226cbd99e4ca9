package change

import "errors"

// ErrNoWay says that the feed does not lead from a position to the present: it was trimmed, or the database went back.
var ErrNoWay = errors.New("the change feed does not lead on from that position")

// Position is a point in the feed: the number of each lane's last change.
type Position map[int64]int64

// Since is the number of changes that came after an earlier position.
func (p Position) Since(earlier Position) (count int64) {
	for lane, number := range p {
		count += number - earlier[lane]
	}
	return count
}
