package test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/bucket"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// operate runs a command, and returns what it printed and what it said.
func operate(t *testing.T, args ...string) (printed, said string, err error) {
	t.Helper()
	command, err := process.Command(args...)
	check(t, err)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	return string(output), stderr.String(), err
}

func mustOperate(t *testing.T, wantSaid string, args ...string) (printed string) {
	t.Helper()
	printed, said, err := operate(t, args...)
	if err != nil || !strings.Contains(said, wantSaid) {
		t.Fatalf("%s gave %v and said %q, want success and %q", args[0], err, said, wantSaid)
	}
	return printed
}

func refusesToOperate(t *testing.T, want string, args ...string) {
	t.Helper()
	if _, said, err := operate(t, args...); err == nil || !strings.Contains(said, want) {
		t.Errorf("%s gave %v and said %q, want a failure about %q", args[0], err, said, want)
	}
}

type savedBackup struct{ Name, Kind string }

func backUp(t *testing.T, place, data string) (saved savedBackup) {
	t.Helper()
	check(t, json.Unmarshal([]byte(mustOperate(t, "", "backup", place, "--data", data, "--json")), &saved))
	return saved
}

// restored serves a backup with the key that it holds.
func restored(t *testing.T, place string, o process.Options, flags ...string) *process.Server {
	t.Helper()
	o.Data, o.OwnKey = filepath.Join(t.TempDir(), "data"), true
	mustOperate(t, "are free again", append([]string{"restore", place, "--data", o.Data}, flags...)...)
	return start(t, o)
}

// wantNew makes as many links as were given, and checks that none has the ID or the code of one of those.
func wantNew(t *testing.T, server *process.Server, given []process.Link) (all []process.Link) {
	t.Helper()
	made, err := server.CreateAll("", slices.Repeat([]process.Draft{{URL: "https://example.com/new"}}, min(len(given), 1000)))
	check(t, err)
	for _, l := range made {
		if slices.ContainsFunc(given, func(old process.Link) bool { return old.Code == l.Code || old.ID >= l.ID }) {
			t.Fatalf("%+v is not beyond the links from before the restore", l)
		}
	}
	return append(given, made...)
}

// busyServer makes links and clicks on one, and knows what has been acknowledged.
type busyServer struct {
	acknowledged
	clicks atomic.Int64
	stop   func()
}

func keepBusy(t *testing.T, server *process.Server, target process.Link) *busyServer {
	b := &busyServer{}
	var callers sync.WaitGroup
	var ending atomic.Bool
	b.stop = func() { ending.Store(true); callers.Wait() }
	t.Cleanup(b.stop)
	repeat := func(pause time.Duration, call func() error) {
		callers.Go(func() {
			for ; !ending.Load(); time.Sleep(pause) {
				if err := call(); err != nil {
					t.Errorf("under load: %v", err)
					return
				}
			}
		})
	}
	repeat(time.Millisecond, func() error {
		defer b.clicks.Add(1)
		return click(server.Client, target, b.clicks.Load())
	})
	repeat(5*time.Millisecond, func() error {
		link, err := server.Create("", process.Draft{URL: fmt.Sprint("https://example.com/", len(b.made()))})
		b.mu.Lock()
		defer b.mu.Unlock()
		b.links = append(b.links, link)
		return err
	})
	return b
}

func (b *busyServer) made() []process.Link {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.links)
}

func (b *busyServer) awaitMore(t *testing.T) {
	links, clicks := len(b.made()), b.clicks.Load()
	eventually(t, "more load", func() (bool, error) {
		return t.Failed() || len(b.made()) > links+20 && b.clicks.Load() > clicks+100, nil
	})
}

func TestABackupUnderLoadRestoresWholeFromS3(t *testing.T) {
	t.Parallel()
	place := servers.OwnS3(t).URL("backups")
	server := start(t, process.Options{})
	target := create(t, server, "https://example.com/target")
	load := keepBusy(t, server, target)
	load.awaitMore(t)
	full := backUp(t, place, server.Data)
	load.awaitMore(t)
	linksBefore, clicksBefore := load.made(), load.clicks.Load()
	if next := backUp(t, place, server.Data); full.Kind != "full" || next.Kind != "incremental" {
		t.Errorf("the backups are %+v and %+v", full, next)
	}
	load.awaitMore(t)
	load.stop()
	server.Kill()

	again := restored(t, place, server.Options)
	for _, link := range linksBefore {
		check(t, again.CheckRedirect(link.Code, link.URL))
	}
	stats, err := again.Stats(target.Code)
	if check(t, err); stats.Clicks < clicksBefore || stats.Clicks >= load.clicks.Load() {
		t.Errorf("%d clicks are restored, of %d before the backup and %d in all", stats.Clicks, clicksBefore, load.clicks.Load())
	}
	wantClicks(t, again, target.Code, stats.Clicks)
	clickTimes(t, again, target, load.clicks.Load(), 3)
	wantClicks(t, again, target.Code, stats.Clicks+3)
	given := wantNew(t, again, load.made())
	wantNew(t, restored(t, place, server.Options, "--backup", "1"), given)

	files, err := bucket.Open(place)
	check(t, err)
	name, never := full.Name+"/data-000001.zst", filepath.Join(t.TempDir(), "never")
	file, err := files.Get(t.Context(), name)
	check(t, err)
	content, err := io.ReadAll(file)
	check(t, errors.Join(err, file.Close()))
	content[len(content)/2]++
	check(t, files.Put(t.Context(), name, strings.NewReader(string(content)), int64(len(content))))
	refusesToOperate(t, "s3://jaunt/backups/"+name+" is damaged", "restore", place, "--data", never)
	if _, err := os.Stat(never); err == nil {
		t.Error("a refused restore has made its folder")
	}
}

func TestAKilledServersFolderIsBackedUpWithItsJournalsClicks(t *testing.T) {
	t.Parallel()
	server, place := start(t, process.Options{}), t.TempDir()
	link := create(t, server, "https://example.com/")
	clickTimes(t, server, link, 0, 20)
	waitStored(t, server)
	// The counts are still in memory.
	server.Kill()
	check(t, os.MkdirAll(filepath.Join(server.Data, "archive"), 0o700))
	check(t, os.WriteFile(filepath.Join(server.Data, "archive", "any.marker"), []byte("elsewhere"), 0o600))
	saved := backUp(t, place, server.Data)
	manifest, err := os.ReadFile(filepath.Join(place, saved.Name, "manifest"))
	if check(t, err); strings.Contains(string(manifest), "journal") {
		t.Errorf("the journal is in the backup: %s", manifest)
	}
	refusesToOperate(t, "is not empty", "restore", place, "--data", server.Data)
	refusesToOperate(t, "outside the data folder", "backup", filepath.Join(server.Data, "backups"), "--data", server.Data)

	// This is what an interrupted restore leaves.
	o := process.Options{Data: t.TempDir(), Key: server.Key, OwnKey: true}
	check(t, errors.Join(os.WriteFile(filepath.Join(o.Data, "restoring"), nil, 0o600), os.WriteFile(filepath.Join(o.Data, "jaunt.db-wal"), []byte("half"), 0o600)))
	refusesToServe(t, "has not finished", o)
	mustOperate(t, "are free again", "restore", place, "--data", o.Data, "--skip", "5000")
	again := start(t, o)
	wantClicks(t, again, link.Code, 20)
	if marker, err := os.ReadFile(filepath.Join(o.Data, "archive", "any.marker")); string(marker) != "elsewhere" {
		t.Errorf("the archive's file holds %q, %v", marker, err)
	}
	if next := create(t, again, "https://example.com/next"); next.ID <= 5000 || next.ID > 10_000 {
		t.Errorf("the ID %d follows a skip of 5000", next.ID)
	}

	_, body, _ := strings.Cut(string(manifest), "\n")
	body = strings.Replace(body, `"records_format":`, `"records_format":99`, 1)
	check(t, os.WriteFile(filepath.Join(place, saved.Name, "manifest"), fmt.Appendf(nil, "%x\n%s", sha256.Sum256([]byte(body)), body), 0o600))
	refusesToOperate(t, "newer release", "restore", place, "--data", t.TempDir())
}

func TestAnErasureGoesOnAfterARestore(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	server, place := start(t, process.Options{}), t.TempDir()
	link, withKey := create(t, server, "https://example.com/"), http.Header{"Authorization": {"Bearer " + server.Key}}
	clickTimes(t, server, link, 0, 5)
	waitStored(t, server)
	export, err := server.Visit(http.MethodGet, "api/v1/clicks/export?format=parquet", withKey)
	check(t, err)
	// A file that cannot be read keeps the erasure from finishing.
	const archived = "archive/clicks-2020-01-01.1.parquet"
	check(t, os.MkdirAll(filepath.Join(server.Data, "archive"), 0o700))
	check(t, os.WriteFile(filepath.Join(server.Data, archived), []byte("unreadable"), 0o600))
	if answer, err := server.Visit(http.MethodDelete, "api/v1/links/"+link.Code+"/clicks", withKey); answer.Status != http.StatusServiceUnavailable {
		t.Fatalf("the erasure gave %d, %v", answer.Status, err)
	}
	clickTimes(t, server, link, 5, 2)
	backUp(t, place, server.Data)

	o := process.Options{Data: t.TempDir(), Key: server.Key}
	mustOperate(t, "", "restore", place, "--data", o.Data)
	mended := filepath.Join(o.Data, archived)
	if content, err := os.ReadFile(mended); string(content) != "unreadable" {
		t.Fatalf("the archive's file holds %q, %v", content, err)
	}
	check(t, os.WriteFile(mended, export.Body, 0o600))
	again := start(t, o)
	eventually(t, "the archive to be rewritten", func() (bool, error) {
		content, err := os.ReadFile(mended)
		return len(content) < len(export.Body), err
	})
	wantClicks(t, again, link.Code, 2)
}

func backupMetric(t *testing.T, server *process.Server, name string) (value float64) {
	t.Helper()
	answer, err := server.Visit(http.MethodGet, "-/metrics", http.Header{"Authorization": {"Bearer " + server.Key}})
	check(t, err)
	_, rest, _ := strings.Cut(string(answer.Body), "\njaunt_backup_"+name+" ")
	_, err = fmt.Sscan(rest, &value)
	check(t, err)
	return value
}

func TestScheduledBackupsAreRetriedAndOutlastARestart(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	place := filepath.Join(t.TempDir(), "backups")
	check(t, os.WriteFile(place, nil, 0o600))
	server := start(t, process.Options{Args: []string{"--backup-to", place, "--backup-every", "1s"}})
	eventually(t, "a failure", func() (bool, error) {
		return backupMetric(t, server, "failures_total") > 0 && strings.Contains(server.Output(), "a backup failed"), nil
	})
	check(t, os.Remove(place))
	eventually(t, "an incremental backup", func() (bool, error) { return strings.Contains(server.Output(), "full=false"), nil })
	check(t, server.Stop())

	var listed struct {
		Items []struct {
			TakenAt time.Time `json:"taken_at"`
		}
	}
	check(t, json.Unmarshal([]byte(mustOperate(t, "", "restore", place, "--list", "--json")), &listed))
	last := listed.Items[len(listed.Items)-1].TakenAt.Unix()
	eventually(t, "the next second", func() (bool, error) { return time.Now().Unix() > last, nil })
	server.Args[3] = "1h"
	server = start(t, server.Options)
	eventually(t, "the last backup's time", func() (bool, error) {
		return backupMetric(t, server, "last_success_timestamp_seconds") == float64(last), nil
	})
	if check(t, server.Stop()); strings.Contains(server.Output(), "backup") {
		t.Errorf("a restart has begun a backup: %s", server.Output())
	}
	mustOperate(t, "is sound", "restore", place, "--verify")
}

func TestSkippingMakesAnOlderDatabaseSafe(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	servers.OnPostgres(t, func(t *testing.T, database string) {
		refusesToOperate(t, "holds no installation", "skip-ids", "--database", database, "--age", "1d")
		server, place := start(t, process.Options{Args: []string{"--database", database}}), t.TempDir()
		kept := create(t, server, "https://example.com/kept")
		clickTimes(t, server, kept, 0, 4)
		mustOperate(t, "holds no records", "backup", place, "--data", server.Data)
		check(t, server.Stop())
		older := copyPostgresDatabase(t, database)
		server = start(t, server.Options)
		lost := []process.Link{create(t, server, "https://example.com/lost")}
		server.Kill()

		o := process.Options{Data: t.TempDir(), Key: server.Key, Args: []string{"--database", older}}
		mustOperate(t, "skip-ids", "restore", place, "--data", o.Data)
		mustOperate(t, "are free again", "skip-ids", "--database", older, "--age", "2d")
		again := start(t, o)
		wantClicks(t, again, kept.Code, 4)
		wantNew(t, again, lost)
	})
}

func TestWithClickHouseABackupHoldsTheRecords(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	server, place := start(t, process.Options{Args: []string{"--warehouse", servers.NewWarehouse(t)}}), t.TempDir()
	link := create(t, server, "https://example.com/")
	clickTimes(t, server, link, 0, 3)
	mustOperate(t, "holds no clicks", "backup", place, "--data", server.Data)
	server.Kill()
	wantClicks(t, restored(t, place, server.Options), link.Code, 3)
}

func TestOneRegionIsRestoredOnlyWhenAllAreLost(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	network, place := servers.NewNetwork(t, 3), t.TempDir()
	one := start(t, inRegion(network, 1))
	two := start(t, inRegion(network, 2))
	kept := create(t, one, "https://example.com/kept")
	backUp(t, place, one.Data)
	lost := []process.Link{create(t, two, "https://example.com/two"), create(t, one, "https://example.com/one")}
	settled := ask[process.Link](t, one, http.MethodPost, "/links", map[string]any{"url": "https://example.com/", "code": "heard"})
	eventually(t, "region 2 to hear", func() (bool, error) {
		return !ask[process.Link](t, one, http.MethodGet, "/links/"+settled.Code, nil).Provisional, nil
	})
	one.Kill()

	o := inRegion(network, 1)
	o.Data = t.TempDir()
	mustOperate(t, "other regions [2]", "restore", place, "--data", o.Data)
	refusesToServe(t, "as after a restore", o)
	two.Kill()
	again := start(t, o)
	mustOperate(t, "", "regions", "retire", "2", "--yes", "--data", o.Data)
	three := start(t, inRegion(network, 3))
	check(t, three.CheckRedirect(kept.Code, kept.URL))
	made := wantNew(t, again, lost)[len(lost)]
	eventually(t, "the new region to hear", func() (bool, error) { return three.CheckRedirect(made.Code, made.URL) == nil, nil })
	if l := create(t, three, "https://example.com/three"); slices.ContainsFunc(lost, func(old process.Link) bool { return old.ID == l.ID }) {
		t.Errorf("the new region gives %+v again", l)
	}
}
