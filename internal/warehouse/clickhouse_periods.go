package warehouse

import (
	"fmt"
	"strings"
	"time"
)

// periods follow one another without a gap. Their bounds come from Go, so that the server's zone data do not matter.
// They are kept as runs of equal length, which are few: the hours of a year are one, and its days about five.
type periods struct {
	starts, lengths []int64
	end             int64
}

// periodsAround covers the time from first to last.
func periodsAround(period func(time.Time) (start, end time.Time), first, last int64) (p periods) {
	for at := first; at <= last; at = p.end {
		start, end := period(time.UnixMicro(at))
		p.add(start.UnixMicro(), end.UnixMicro())
	}
	return p
}

func (p *periods) add(start, end int64) {
	if len(p.lengths) == 0 || p.lengths[len(p.lengths)-1] != end-start {
		p.starts, p.lengths = append(p.starts, start), append(p.lengths, end-start)
	}
	p.end = end
}

// startOf is the expression for the start of the period that holds a time. It may be used once in a query.
func (p *periods) startOf(moment string) string {
	start, length := fmt.Sprint(p.starts[0]), fmt.Sprint(p.lengths[0])
	if len(p.starts) > 1 {
		var branches strings.Builder
		for i, next := range p.starts[1:] {
			fmt.Fprintf(&branches, "%s < %d, %d, ", moment, next, i+1)
		}
		start = fmt.Sprintf("[%s][multiIf(%s%d) AS run]", numbers(p.starts), branches.String(), len(p.starts))
		length = "[" + numbers(p.lengths) + "][run]"
	}
	return fmt.Sprintf("toInt64(%[1]s - (%[1]s - toInt64(%s)) %% toInt64(%s))", moment, start, length)
}
