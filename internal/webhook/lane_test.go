package webhook

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"
)

// crowd is a lane whose turns never end.
type crowd struct {
	*lane
	lastID int64
	cut    []int64
}

func (c *crowd) apply(now time.Time, owners ...int64) (waiting int) {
	var due []applicant
	for _, owner := range owners {
		c.lastID++
		due = append(due, applicant{id: c.lastID, interest: interest{Owner: owner}})
	}
	rest := c.admit(due, now, func(a applicant) context.CancelFunc { return func() { c.cut = append(c.cut, a.Owner) } })
	c.makeRoom(rest, now)
	return len(rest)
}

func TestOneOwnerCannotFillALane(t *testing.T) {
	c, now := crowd{lane: newLane(mainWidth)}, time.Now()
	c.apply(now, append(slices.Repeat([]int64{1}, 10_000), 2)...)
	if waiting := c.apply(now, 3); waiting != 0 || c.turnsByOwner()[2] != 1 || len(c.places) != mainWidth*3/4+1 {
		t.Errorf("%d wait, and the owners have %v", waiting, c.turnsByOwner())
	}
	if c.apply(now.Add(overdueAfter), slices.Repeat([]int64{1}, 10_000)...); len(c.cut) == 0 || slices.Max(c.cut) != 1 {
		t.Errorf("the owner with the most turns had those of %v cut off", slices.Compact(c.cut))
	}
}

func TestOnlyOverdueTurnsAreCutAndOnlyForWant(t *testing.T) {
	c, now := crowd{lane: newLane(4)}, time.Now()
	c.apply(now, 1, 2, 2)
	if c.apply(now.Add(overdueAfter), 3); len(c.cut) > 0 {
		t.Errorf("with room to spare, turns of %v were cut off", c.cut)
	}
	if waiting := c.apply(now.Add(overdueAfter/2), 4); waiting != 1 || len(c.cut) > 0 {
		t.Errorf("before any turn is overdue, %d wait and turns of %v were cut off", waiting, c.cut)
	}
	if c.apply(now.Add(overdueAfter), 4); !slices.Equal(c.cut, []int64{2}) {
		t.Errorf("turns of %v were cut off; want one of the owner who has two", c.cut)
	}
}

func TestATurnHoldsFewBytes(t *testing.T) {
	for size, want := range map[int]int{1: deliveriesPerTurn, bytesPerTurn / 4: 4, 2 * bytesPerTurn: 1} {
		due := time.Now()
		pending := slices.Repeat([]Delivery{{DueAt: due, Message: Message{Payload: strings.Repeat("a", size)}}}, deliveriesPerTurn+1)
		if taken, restAt := portion(pending, deliveriesPerTurn); len(taken) != want || !restAt.Equal(due) {
			t.Errorf("of %d bytes each, it takes %d, and the rest is due at %v", size, len(taken), restAt)
		}
	}
}
