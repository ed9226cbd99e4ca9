package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/client"
)

const (
	// chartWidth is the hours of three days, and leaves room for the scale on a terminal of 80 columns.
	chartWidth  = 72
	chartHeight = 8
	barWidth    = 24
)

// These fill a cell by eighths.
var (
	rising   = []rune(" ▁▂▃▄▅▆▇█")
	widening = []rune(" ▏▎▍▌▋▊▉█")
)

func mostClicks(rows []client.Row) (most int64) {
	for _, row := range rows {
		most = max(most, row.Clicks)
	}
	return most
}

// eighths scales a count to so many cells. It rounds up, so that one click is never drawn as none.
func eighths(count, most int64, cells int) int {
	return int((count*int64(8*cells) + max(most, 1) - 1) / max(most, 1))
}

func bar(count, most int64) string {
	length := eighths(count, most, barWidth)
	return strings.Repeat("█", length/8) + strings.TrimSpace(string(widening[length%8]))
}

// chart draws a column for each period, or for each few if there are too many.
func chart(title string, rows []client.Row) string {
	if len(rows) == 0 {
		return ""
	}
	together := (len(rows) + chartWidth - 1) / chartWidth
	var columns []int64
	for part := range slices.Chunk(rows, together) {
		var sum int64
		for _, row := range part {
			sum += row.Clicks
		}
		columns = append(columns, sum)
	}
	if together > 1 {
		title += fmt.Sprintf(", %d to a column", together)
	}
	most, step := slices.Max(columns), min(chartWidth/len(columns), 4)
	margin, width := len(decimal(most)), step*len(columns)

	var text strings.Builder
	fmt.Fprintf(&text, "\n%s\n", printable(title))
	for level := chartHeight - 1; level >= 0; level-- {
		line := fmt.Sprintf("%*s │", margin, "")
		if level == chartHeight-1 {
			line = decimal(most) + " ┤"
		}
		for _, count := range columns {
			cell := rising[min(max(eighths(count, most, chartHeight)-8*level, 0), 8)]
			line += fmt.Sprintf("%-*s", step, strings.Repeat(string(cell), max(step-1, 1)))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	fmt.Fprintf(&text, "%*s └%s\n", margin, "0", strings.Repeat("─", width))
	labels := periodLabel(rows[0].Key)
	if len(rows) > 1 {
		last := periodLabel(rows[len(rows)-1].Key)
		labels += strings.Repeat(" ", max(width-len(labels)-len(last), 2)) + last
	}
	fmt.Fprintf(&text, "%*s  %s\n", margin, "", labels)
	return text.String()
}

// periodLabel drops the seconds and the offset of an hour.
func periodLabel(key string) string {
	return printable(strings.Replace(key[:min(len(key), len("2006-01-02T15:04"))], "T", " ", 1))
}
