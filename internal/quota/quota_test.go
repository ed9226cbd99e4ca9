package quota

import (
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

func TestOnlyDailyCountsStartAfreshAtMidnightInUTC(t *testing.T) {
	midnight := time.Date(2031, 3, 1, 1, 0, 0, 0, time.FixedZone("", 3600))
	eve, next := DayOf(midnight.Add(-time.Nanosecond)), DayOf(midnight)
	daily := Count{Counter: Counter{Space(1), LinksPerDay}, Day: eve, Used: 7}
	total := Count{Counter: Counter{Space(1), Links}, Used: 7}
	if daily.on(eve) != daily || daily.on(eve-1) != daily || total.on(next) != total {
		t.Error("a count was lost without a new day")
	}
	if got := daily.on(next); got.Used != 0 || got.Day != next {
		t.Errorf("the new day has %+v", got)
	}
	if retryAt := fault.From(daily.exceeded(7)).RetryAt; !retryAt.Equal(midnight) {
		t.Errorf("the refusal lasts until %v", retryAt)
	}
}
