package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

// smallServer is the budget that a machine of 512 MB gives the server by default.
const smallServer = "128MiB"

// linkFile is a form of file, and how a link's number becomes a row of it.
type linkFile struct {
	name, header string
	row          func(w io.Writer, number int)
}

var (
	bareFile = linkFile{"code, URL and date", "code,url,created_at", func(w io.Writer, number int) {
		fmt.Fprintf(w, "%s,%s,%s\n", codeOf(number), destination(number), dateOf(number).Format(time.RFC3339))
	}}
	fullFile = linkFile{"with title, tag and count", "code,url,created_at,title,tags,clicks", func(w io.Writer, number int) {
		fmt.Fprintf(w, "%s,%s,%s,What is new in article %d,topic%d,%d\n",
			codeOf(number), destination(number), dateOf(number).Format(time.RFC3339), number, number%50, number%100)
	}}
)

// codeOf looks as random as the codes of the baseline, and needs no memory.
func codeOf(number int) string {
	code := make([]byte, 10)
	for i, bits := 0, rand.NewPCG(uint64(number), 1).Uint64(); i < len(code); i, bits = i+1, bits/uint64(len(base62)) {
		code[i] = base62[bits%uint64(len(base62))]
	}
	return string(code)
}

func dateOf(number int) time.Time { return time.Unix(1_500_000_000+10*int64(number), 0).UTC() }

func defineImport(flags *flag.FlagSet) runner {
	rounds := countFlag(flags, "rounds", 3, "interleaved rounds")
	links := countFlag(flags, "links", 1_000_000, "rows of the file")
	large := countFlag(flags, "large", 10_000_000, "rows of the large file, which is imported once")
	dumped := countFlag(flags, "dump-links", 40_000, "links of the dump")
	clicks := countFlag(flags, "dump-clicks", 5_000_000, "entries of the dump's click log")
	only := flags.String("only", "", "run one part: rate, large or dump")
	return func(ctx context.Context) (tables []table, err error) {
		for _, part := range []struct {
			name string
			run  func() (table, error)
		}{
			{"rate", func() (table, error) { return benchImport(ctx, int(*links), int(*rounds)) }},
			{"large", func() (table, error) { return benchImportMemory(ctx, int(*links), int(*large)) }},
			{"dump", func() (table, error) { return benchDump(ctx, int(*dumped), int(*clicks)) }},
		} {
			if *only == "" || *only == part.name {
				t, err := part.run()
				if err != nil {
					return nil, err
				}
				tables = append(tables, t)
			}
		}
		if tables == nil {
			return nil, fmt.Errorf("-only must be rate, large or dump, not %q", *only)
		}
		return tables, nil
	}
}

func benchImport(ctx context.Context, links, rounds int) (table, error) {
	var bare, full, batched []createRound
	for round := range rounds {
		j, bareErr := importLinks(ctx, bareFile, links)
		f, fullErr := importLinks(ctx, fullFile, links)
		b, baselineErr := loadSQLite(ctx, links, bulkSize)
		if err := errors.Join(bareErr, fullErr, baselineErr); err != nil {
			return table{}, err
		}
		log.Printf("round %d: Jaunt %s/s and %s/s; SQLite %s/s", round+1, whole(j.rate()), whole(f.rate()), whole(b.rate()))
		bare, full, batched = append(bare, j), append(full, f), append(batched, b)
	}
	t := table{
		caption: fmt.Sprintf("A CSV file of %s links with random codes, into an empty store; medians of %d interleaved rounds.",
			whole(float64(links)), rounds),
		columns: []string{"Load", "Links/s", "Seconds", "Against SQLite", "Server CPU µs each", "Peak resident MiB"},
	}
	seconds := func(r createRound) float64 { return r.elapsed.Seconds() }
	add := func(form linkFile, rounds []createRound) {
		t.add("Jaunt, "+form.name, whole(median(rounds, createRound.rate)), tenths(median(rounds, seconds)),
			hundredths(medianRatio(rounds, batched, createRound.rate)), tenths(median(rounds, createRound.cpuEach)), mebibytes(median(rounds, createRound.peak)))
	}
	add(bareFile, bare)
	add(fullFile, full)
	t.add("SQLite, "+whole(bulkSize)+" rows a commit", whole(median(batched, createRound.rate)), tenths(median(batched, seconds)), "", "", "")
	return t, nil
}

func benchImportMemory(ctx context.Context, sizes ...int) (table, error) {
	t := table{
		caption: fmt.Sprintf("Files of %s, each imported once with `--memory %s`.", bareFile.name, smallServer),
		columns: []string{"Links", "Links/s", "Seconds", "Peak resident MiB"},
	}
	for _, links := range sizes {
		r, err := importLinks(ctx, bareFile, links, "--memory", smallServer)
		if err != nil {
			return t, err
		}
		t.add(whole(float64(links)), whole(r.rate()), tenths(r.elapsed.Seconds()), mebibytes(r.peak()))
	}
	return t, nil
}

func importLinks(ctx context.Context, form linkFile, links int, args ...string) (createRound, error) {
	return measureImport(ctx, args, func(w io.Writer) {
		fmt.Fprintln(w, form.header)
		for number := range links {
			form.row(w, number)
		}
	}, func(server *process.Server, summary client.ImportSummary) error {
		if summary.Added != int64(links) {
			return fmt.Errorf("%d of %d links were added", summary.Added, links)
		}
		for range 200 {
			number := rand.IntN(links)
			if err := server.CheckRedirect(codeOf(number), destination(number)); err != nil {
				return err
			}
		}
		return nil
	})
}

// measureImport times an upload to an empty server until its summary. The peak of memory includes the check.
func measureImport(ctx context.Context, args []string, write func(io.Writer), check func(*process.Server, client.ImportSummary) error) (r createRound, err error) {
	file, err := scratchFile(write)
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(filepath.Dir(file.Name()))
	defer file.Close()
	server, err := process.Start(ctx, process.Options{Args: args})
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(server.Data)
	defer server.Kill()
	api, err := client.New(server.URL, server.Key)
	if err != nil {
		return r, err
	}
	before, err := cpuWhenIdle(ctx, server.PID())
	if err != nil {
		return r, err
	}
	began := time.Now()
	summary, err := api.Import(ctx, file, client.FileOptions{}, client.ImportOptions{Watcher: client.Watcher{
		Row: func(row client.RowReport) error { return fmt.Errorf("line %d: %s", row.Line, row.Detail) },
	}})
	if err != nil {
		return r, err
	}
	r = createRound{links: summary.Added, elapsed: time.Since(began)}
	after, cpuErr := cpuWhenIdle(ctx, server.PID())
	checkErr := check(server, summary)
	r.cpu = after - before
	_, r.peakResident, err = residentBytes(server.PID())
	return r, errors.Join(cpuErr, checkErr, err)
}

func scratchFile(write func(io.Writer)) (*os.File, error) {
	dir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, "links"))
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriter(file)
	write(buffered)
	if err = buffered.Flush(); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	return file, err
}
