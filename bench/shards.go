package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// spreadTables have a row for each link.
var spreadTables = []string{"links", "codes", "link_digests", "link_ranks", "link_marks"}

func benchShards(ctx context.Context, fewest, most, links int) (table, error) {
	t := table{
		caption: fmt.Sprintf("%s links of one space, made through Spider. Each figure is the fullest shard's rows over the mean, so 1.00 is even.", whole(float64(links))),
		columns: []string{"Shards"},
	}
	for _, name := range spreadTables {
		t.columns = append(t.columns, "`"+name+"`")
	}
	for shards := fewest; shards <= most; shards++ {
		log.Printf("creating %d links on %d shards", links, shards)
		row, err := spread(ctx, shards, links)
		if err != nil {
			return t, err
		}
		t.add(row...)
	}
	return t, nil
}

func spread(ctx context.Context, shards, links int) ([]string, error) {
	spider, err := servers.StartSharded(shards, false)
	if err != nil {
		return nil, err
	}
	defer spider.Stop()
	database, err := spider.NewDatabase()
	if err != nil {
		return nil, err
	}
	if _, _, err := prepareLinks(ctx, process.Options{Args: []string{"--database", database}}, nil, links); err != nil {
		return nil, err
	}
	row := []string{fmt.Sprint(shards)}
	for _, name := range spreadTables {
		rows, err := spider.RowsPerShard(database, name)
		if err != nil {
			return nil, err
		}
		var total int64
		for _, count := range rows {
			total += count
		}
		if total != int64(links) {
			return nil, fmt.Errorf("the shards have %d rows of %s for %d links", total, name, links)
		}
		row = append(row, hundredths(float64(slices.Max(rows))*float64(shards)/float64(total)))
	}
	return row, nil
}
