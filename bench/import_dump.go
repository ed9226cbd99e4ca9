package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func benchDump(ctx context.Context, links, clicks int) (table, error) {
	var backup backupRound
	r, err := measureImport(ctx, []string{"--memory", smallServer}, func(w io.Writer) { writeDump(w, links, clicks) },
		func(server *process.Server, summary client.ImportSummary) error {
			if summary.Added != int64(links) || summary.Clicks != int64(clicks) {
				return fmt.Errorf("%d of %d links and %d of %d clicks were added", summary.Added, links, summary.Clicks, clicks)
			}
			for _, group := range []string{"month", "country", "link"} {
				got, err := process.Call[process.Stats](server.Client, process.Request{Method: "GET", Path: "/stats?group_by=" + group})
				if err != nil {
					return err
				} else if got.Clicks != int64(clicks) {
					return fmt.Errorf("the statistics by %s count %d of %d clicks", group, got.Clicks, clicks)
				}
			}
			var err error
			backup, err = measureBackup(server)
			return err
		})
	t := table{
		caption: fmt.Sprintf("A YOURLS dump into a server with `--memory %s`, then statistics by month, country and link over all of it, "+
			"and then a full backup to a folder, and an incremental one after 100 more links.", smallServer),
		columns: []string{"Links", "Clicks", "Seconds to import", "Seconds to back up", "Full MiB", "Incremental MiB", "Peak resident MiB", "That of the command"},
	}
	t.add(whole(float64(links)), whole(float64(clicks)), tenths(r.elapsed.Seconds()), tenths(backup.elapsed.Seconds()),
		tenths(backup.full/(1<<20)), hundredths(backup.incremental/(1<<20)), mebibytes(r.peak()), mebibytes(backup.peak))
	return t, err
}

// writeDump puts the log before the links, as mariadb-dump does.
func writeDump(w io.Writer, links, clicks int) {
	const rowsPerStatement = 4000
	insert := func(table string, rows int, row func(number int)) {
		for number := range rows {
			if number%rowsPerStatement == 0 {
				fmt.Fprintf(w, ";\nINSERT INTO `yourls_%s` VALUES ", table)
			} else {
				fmt.Fprint(w, ",")
			}
			row(number)
		}
	}
	countries, counts := []string{"DE", "US", "BR", "IN", "JP", ""}, make([]int, links)
	popular := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, uint64(links-1))
	fmt.Fprint(w, "SET NAMES utf8mb4")
	insert("log", clicks, func(number int) {
		link, visitor := int(popular.Uint64()), rand.IntN(1<<21)
		counts[link]++
		fmt.Fprintf(w, "(%d,'%s','%s','https://site%d.example.org/','Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "+
			"(KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36','10.%d.%d.%d','%s')", number+1, dateOf(number).Format(time.DateTime), codeOf(link),
			visitor%500, 60+visitor%70, visitor>>16, visitor>>8&255, visitor&255, countries[visitor%len(countries)])
	})
	insert("url", links, func(number int) {
		fmt.Fprintf(w, "('%s','%s','Article %d','%s','127.0.0.1',%d)", codeOf(number), destination(number), number, dateOf(0).Format(time.DateTime), counts[number])
	})
	fmt.Fprint(w, ";\n")
}
