package change

import "errors"

// ErrNoWay says that the feed does not lead from a position to the present: it was trimmed, or the database went back.
var ErrNoWay = errors.New("the change feed does not lead on from that position")

// Position is a point in the feed: the last change of each lane that has any.
type Position map[int64]Mark

// Mark names a change. Clock is 0 if the feed did not hold the change when the mark was made.
type Mark struct{ Number, Clock int64 }

// Since is the number of changes that came after an earlier position.
func (p Position) Since(earlier Position) (count int64) {
	for lane, mark := range p {
		count += mark.Number - earlier[lane].Number
	}
	return count
}
