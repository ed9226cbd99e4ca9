package test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/bucket"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	"github.com/jaunt/jaunt/internal/warehouse"
)

// archivedFolder is a stopped server's, with one file that has a click of each of the links a, b and c.
type archivedFolder struct {
	data string
	ids  map[string]int64
}

func archiveOneDay(t *testing.T) archivedFolder {
	s := apitest.Start(t, "")
	f := archivedFolder{s.Data, map[string]int64{}}
	s.Register(t, `{"handle": "acme"}`)
	history, err := s.Statistics().BeginHistory(t.Context(), t.TempDir(), false)
	check(t, err)
	for code, space := range map[string]string{"a": "main", "b": "main", "c": "acme"} {
		l := s.Create(t, `{"url": "https://example.com/", "code": %s, "space": %s}`, code, space)
		f.ids[code] = l.ID
		check(t, history.Add(l.ID, l.Space, domain.DefaultID, &source.Click{At: time.Unix(1e9, 0), UserAgent: browser}))
	}
	_, _, err = history.Finish(t.Context())
	history.Close()
	check(t, err)
	s.Restart(func(s *config.Settings) { s.ClickRetention = 24 * time.Hour })
	eventually(t, "the day to be archived", func() (bool, error) { return len(archiveFiles(s.Data, "*.parquet")) == 1, nil })
	s.Stop()
	return f
}

func archiveFiles(data, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(datadir.At(data).Archive(), pattern))
	return paths
}

func cloneFolder(t *testing.T, data string) string {
	copied := filepath.Join(t.TempDir(), "data")
	check(t, os.CopyFS(copied, os.DirFS(data)))
	return copied
}

// codesIn has the codes of the clicks in each of a bucket's objects.
func codesIn(t *testing.T, b bucket.Bucket) string {
	t.Helper()
	files, err := b.List(t.Context(), "")
	check(t, err)
	db, err := sql.Open("duckdb", "?threads=1")
	check(t, err)
	defer db.Close()
	codes := make([]string, len(files))
	for i, file := range files {
		object, err := b.Get(t.Context(), file.Name)
		check(t, err)
		content, err := io.ReadAll(object)
		path := filepath.Join(t.TempDir(), "object")
		check(t, errors.Join(err, object.Close(), os.WriteFile(path, content, 0o600)))
		check(t, db.QueryRowContext(t.Context(), "SELECT coalesce(string_agg(code, '' ORDER BY code), '-') FROM read_parquet(?)", path).Scan(&codes[i]))
	}
	return strings.Join(codes, " ")
}

func wantCodes(t *testing.T, b bucket.Bucket, want string) {
	t.Helper()
	if got := codesIn(t, b); got != want {
		t.Fatalf("the bucket has the clicks of %q, want %q", got, want)
	}
}

func openBucket(t *testing.T, place string) bucket.Bucket {
	b, err := bucket.Open(place)
	check(t, err)
	return b
}

func withDuckDB(t *testing.T, data string, b bucket.Bucket, work func(*warehouse.DuckDB) error) error {
	d, err := warehouse.OpenDuckDB(t.Context(), warehouse.DuckDBOptions{Path: datadir.At(data).Warehouse()})
	check(t, err)
	defer d.Close()
	d.SendArchivesTo(b, "node")
	return work(d)
}

var errCrash = errors.New("crashed")

// crashing lets so many calls through, and loses the answer to the last. Uploads arrive cut short if it tears.
type crashing struct {
	bucket.Bucket
	calls int
	tears bool
}

func (c *crashing) pass(call func() error) error {
	if c.calls--; c.calls < 0 {
		return errCrash
	}
	if err := call(); err != nil || c.calls > 0 {
		return err
	}
	return errCrash
}

func (c *crashing) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	if c.tears {
		content, size = io.LimitReader(content, size-1), size-1
	}
	return c.pass(func() error { return c.Bucket.Put(ctx, name, content, size) })
}

func (c *crashing) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := c.pass(func() error { return nil }); err != nil {
		return nil, err
	}
	return c.Bucket.Get(ctx, name)
}

func (c *crashing) Remove(ctx context.Context, name string) error {
	return c.pass(func() error { return c.Bucket.Remove(ctx, name) })
}

func TestOldClickFilesMoveToS3(t *testing.T) {
	t.Parallel()
	s3 := servers.OwnS3(t)
	f := archiveOneDay(t)
	send := func(d *warehouse.DuckDB) error {
		_, err := d.SendArchive(t.Context())
		return err
	}
	erase := func(code string) func(*warehouse.DuckDB) error {
		return func(d *warehouse.DuckDB) error {
			return errors.Join(d.BeginErasure(t.Context(), f.ids[code]), d.FinishErasure(t.Context(), f.ids[code]))
		}
	}
	wantMoved := func(t *testing.T, data string) {
		t.Helper()
		if files := archiveFiles(data, "*"); len(files) != 1 || filepath.Ext(files[0]) != ".s3" {
			t.Fatalf("the archive holds %v, want one marker", files)
		}
	}

	t.Run("through a crash after any call", func(t *testing.T) {
		for calls, crashed := 1, true; crashed; calls++ {
			data, b := cloneFolder(t, f.data), openBucket(t, s3.URL(fmt.Sprint("crash-", calls)))
			err := withDuckDB(t, data, &crashing{Bucket: b, calls: calls}, func(d *warehouse.DuckDB) error {
				if err := send(d); err != nil {
					return err
				}
				return erase("a")(d)
			})
			if crashed = errors.Is(err, errCrash); !crashed && (err != nil || calls < 6) {
				t.Fatalf("with %d calls: %v", calls, err)
			}
			check(t, withDuckDB(t, data, b, func(d *warehouse.DuckDB) error { return errors.Join(erase("a")(d), send(d)) }))
			wantCodes(t, b, "bc")
			wantMoved(t, data)
		}
	})

	t.Run("only once they are verified", func(t *testing.T) {
		data, b := cloneFolder(t, f.data), openBucket(t, s3.URL("torn"))
		torn := &crashing{Bucket: b, calls: 100, tears: true}
		if err := withDuckDB(t, data, torn, send); err == nil || !strings.Contains(err.Error(), "checksum") || len(archiveFiles(data, "*.parquet")) != 1 {
			t.Fatalf("got %v, and the archive holds %v", err, archiveFiles(data, "*"))
		}
		check(t, withDuckDB(t, data, b, send))
		if err := withDuckDB(t, data, torn, erase("a")); err == nil {
			t.Fatal("a torn upload finished an erasure")
		}
		wantCodes(t, b, "abc")
	})

	t.Run("and an older copy of the folder brings no erased click back", func(t *testing.T) {
		data, b := cloneFolder(t, f.data), openBucket(t, s3.URL("restored"))
		check(t, withDuckDB(t, data, b, send))
		withOldMarker := cloneFolder(t, data)
		check(t, withDuckDB(t, data, b, erase("a")))

		withLocalFile := cloneFolder(t, f.data)
		check(t, withDuckDB(t, withLocalFile, b, send))
		wantMoved(t, withLocalFile)
		wantCodes(t, b, "bc")
		check(t, withDuckDB(t, withOldMarker, b, erase("b")))
		wantCodes(t, b, "c")

		withNeither := cloneFolder(t, f.data)
		check(t, os.RemoveAll(datadir.At(withNeither).Archive()))
		check(t, withDuckDB(t, withNeither, b, erase("c")))
		wantCodes(t, b, "-")
		wantMoved(t, withNeither)
	})

	serve := func(t *testing.T, data, place string) *apitest.Server {
		s := apitest.Start(t, "", func(s *config.Settings) { s.Data, s.ClickBucket = data, place })
		eventually(t, "the file to move", func() (bool, error) { return len(archiveFiles(data, "*.parquet")) == 0, nil })
		return s
	}

	t.Run("and stay through a migration", func(t *testing.T) {
		clickHouse, data, place := servers.NewWarehouse(t), cloneFolder(t, f.data), s3.URL("migrated")
		serve(t, data, place).Stop()
		refusesToMigrate(t, "--click-storage cannot go with", "--data", data, "--warehouse", clickHouse, "--click-storage", place)
		rows, failure := migrate(t, "--data", data, "--warehouse", clickHouse)
		if markers, _ := filepath.Glob(filepath.Join(data, "migrated-*", "archive", "*.s3")); rows["summaries"] != 3 || len(markers) != 1 {
			t.Errorf("copied %v and kept the markers %v: %s", rows, markers, failure)
		}
		wantCodes(t, openBucket(t, place), "abc")
	})

	t.Run("where erasures reach them, and spare another installation's", func(t *testing.T) {
		place := s3.URL("shared")
		other := serve(t, archiveOneDay(t).data, place)
		other.Stop()
		s := serve(t, cloneFolder(t, f.data), place)
		installation := func(s *apitest.Server) bucket.Bucket {
			name, err := datadir.At(s.Data).Installation()
			check(t, err)
			return openBucket(t, s3.URL("shared/"+name))
		}
		awaitGeneration := func(generation int) {
			eventually(t, "an erasure to replace the object", func() (bool, error) {
				files, err := installation(s).List(t.Context(), "")
				return len(files) == 1 && strings.Contains(files[0].Name, fmt.Sprintf(".%d.", generation)), err
			})
		}
		s.Call(t, "DELETE /links/a/clicks", "").Has(t, http.StatusNoContent)
		wantCodes(t, installation(s), "bc")
		s.Call(t, "DELETE /spaces/@acme", "").Has(t, http.StatusNoContent)
		awaitGeneration(2)
		wantCodes(t, installation(s), "b")
		wantCodes(t, installation(other), "abc")

		// Whatever keeps an erasure from the file, it is not called done.
		for _, wrong := range []string{"", s3.URL("elsewhere")} {
			s.Restart(func(s *config.Settings) { s.ClickBucket = wrong })
			s.Call(t, "DELETE /links/b/clicks", "").Refuses(t, http.StatusServiceUnavailable, "archive_unreachable")
		}
		s.Restart(func(s *config.Settings) { s.ClickBucket = place })
		awaitGeneration(3)
		wantCodes(t, installation(s), "-")

		s3.Crash()
		other.Restart()
		other.Call(t, "DELETE /links/a/clicks", "").Refuses(t, http.StatusServiceUnavailable, "archive_unreachable")
		if erased, spared := other.Stats(t, "code=a").Clicks, other.Stats(t, "code=b").Clicks; erased != 0 || spared != 1 {
			t.Errorf("while S3 is away, the erased link has %d clicks and the other %d", erased, spared)
		}
	})
}
