package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestAnImportGoesOnAfterAKill(t *testing.T) {
	const rows = 20_000
	var file strings.Builder
	file.WriteString("code,url,clicks\n")
	for i := range rows {
		switch {
		case i == rows/4:
			file.WriteString("refused,javascript:x,1\n")
		case i%2 == 0:
			fmt.Fprintf(&file, "c%d,https://example.com/%[1]d,3\n", i)
		default:
			fmt.Fprintf(&file, ",https://example.com/%d,3\n", i)
		}
	}
	run := func(server *process.Server, o client.ImportOptions) (client.ImportSummary, error) {
		api, err := client.New(server.URL, server.Key)
		check(t, err)
		return api.Import(t.Context(), strings.NewReader(file.String()), client.FileOptions{}, o)
	}
	server := start(t, process.Options{})
	_, err := run(server, client.ImportOptions{Watcher: client.Watcher{Row: func(client.RowReport) error {
		server.Kill()
		return nil
	}}})
	if err == nil {
		t.Fatal("an import that was cut short reported success")
	}

	server = start(t, server.Options)
	second, err := run(server, client.ImportOptions{})
	check(t, err)
	if second.Existing < rows/4 || second.Added+second.Existing != rows-1 || second.Refused != 1 || second.Visits != 3*second.Added {
		t.Errorf("the second run gave %+v", second)
	}
	if stats, err := process.Call[process.Stats](server.Client, process.Request{Method: "GET", Path: "/stats"}); stats.Clicks != 3*(rows-1) {
		t.Errorf("the space has %d clicks, with %v; want 3 for each of %d links", stats.Clicks, err, rows-1)
	}
}
