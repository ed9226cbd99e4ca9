// Package warehouse holds the engines that keep clicks for analysis.
package warehouse

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/fault"
)

const (
	defaultMemoryBytes = 256 << 20
	minMemoryBytes     = 64 << 20
	// Queries share the memory cap, so only a few run at once.
	maxQueries  = 4
	reopenEvery = time.Second
)

var errClosed = errors.New("the warehouse is closed")

type DuckDBOptions struct {
	Path string
	// Archive is the folder of the Parquet files that old clicks move to. It defaults to "archive" beside Path.
	Archive string
	// MemoryBytes defaults to 256 MiB. Larger queries spill to the folders Path + ".tmp" and Path + ".scratch".
	MemoryBytes int64
	// Threads defaults to 1.
	Threads int
	Log     *slog.Logger
}

// DuckDB keeps clicks in one file. It is safe for concurrent use.
type DuckDB struct {
	*scratch
	options DuckDBOptions
	// remote is nil while the archive's files stay in their folder.
	remote *remote
	// closing ends the running queries.
	closing  context.Context
	close    context.CancelFunc
	querying chan struct{}

	// Using the engine takes a read lock, and replacing it the write lock.
	mu         sync.RWMutex
	engine     *engine // nil while down
	downErr    error
	reopenedAt time.Time
}

var _ click.Warehouse = (*DuckDB)(nil)

// OpenDuckDB opens or creates the file. It refuses one from a newer release without changing it.
func OpenDuckDB(ctx context.Context, o DuckDBOptions) (*DuckDB, error) {
	o.MemoryBytes = cmp.Or(o.MemoryBytes, defaultMemoryBytes)
	o.Threads = cmp.Or(o.Threads, 1)
	o.Log = cmp.Or(o.Log, slog.Default())
	switch {
	case o.Path == "":
		return nil, errors.New("the warehouse needs a file's path")
	case o.MemoryBytes < minMemoryBytes:
		return nil, fmt.Errorf("the warehouse needs at least %d bytes of memory, not %d", minMemoryBytes, o.MemoryBytes)
	case o.Threads < 0:
		return nil, fmt.Errorf("the warehouse needs at least one thread, not %d", o.Threads)
	}
	// DuckDB would read a relative path such as "md:x" as the address of a service.
	var err error
	if o.Path, err = filepath.Abs(o.Path); err != nil {
		return nil, err
	}
	// DuckDB would put its write-ahead log in another folder.
	if strings.Contains(o.Path, "?") {
		return nil, fmt.Errorf("the warehouse's path %s must not contain a question mark", o.Path)
	}
	if o.Archive, err = filepath.Abs(cmp.Or(o.Archive, filepath.Join(filepath.Dir(o.Path), "archive"))); err != nil {
		return nil, err
	}
	d := &DuckDB{options: o, querying: make(chan struct{}, maxQueries)}
	if d.engine, err = openEngine(ctx, o); err != nil {
		return nil, fmt.Errorf("open the warehouse %s: %w", o.Path, err)
	}
	// The file's lock is held now, so no other process uses the folder.
	if d.scratch, err = newScratch(o.Path + ".scratch"); err != nil {
		return nil, errors.Join(err, d.engine.close())
	}
	d.closing, d.close = context.WithCancel(context.Background())
	return d, nil
}

// Close cancels running queries.
func (d *DuckDB) Close() (err error) {
	d.close()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.engine != nil {
		err = d.engine.close()
	}
	d.engine, d.downErr = nil, errClosed
	return err
}

// use runs work on the engine. Its failures become outages, and one that has ruined the engine, as a full disk can,
// has the next call open the file again.
func (d *DuckDB) use(ctx context.Context, work func(context.Context, *engine) error) error {
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.closing, cancel)()

	e, err := d.acquire(running)
	if err == nil {
		err = work(running, e)
		ruined := !fault.Settled(err) && running.Err() == nil && !e.writer.answers(running)
		d.mu.RUnlock()
		if ruined {
			d.discard(e, err)
		}
	}
	return asOutage(ctx, err)
}

func asOutage(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case fault.Settled(err):
		return err
	}
	return fault.Outage("warehouse_unavailable", "click statistics are unavailable for now", err)
}

// acquire returns the engine with the read lock held, unless it fails.
func (d *DuckDB) acquire(ctx context.Context) (*engine, error) {
	for {
		d.mu.RLock()
		if d.engine != nil {
			return d.engine, nil
		}
		d.mu.RUnlock()
		if err := d.reopen(ctx); err != nil {
			return nil, err
		}
	}
}

func (d *DuckDB) reopen(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.engine != nil {
		return nil
	}
	if d.closing.Err() != nil {
		return errClosed
	}
	if time.Since(d.reopenedAt) < reopenEvery {
		return d.downErr
	}
	d.engine, d.downErr = openEngine(ctx, d.options)
	d.reopenedAt = time.Now()
	if d.downErr == nil {
		d.options.Log.Info("reopened the warehouse", "file", d.options.Path)
	}
	return d.downErr
}

func (d *DuckDB) discard(e *engine, cause error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.engine != e {
		return
	}
	d.options.Log.Error("the warehouse failed and will be reopened", "file", d.options.Path, "error", cause)
	_ = e.close() // it repeats the cause
	d.engine, d.downErr = nil, cause
}

// An engine is one DuckDB instance with the file attached as the catalog "warehouse". Attaching, unlike the driver's
// URL, can take a first look without writing.
type engine struct {
	db *sql.DB
	// path is where the file and its log really are, behind any symbolic link.
	path string
	// The writer has a connection outside the pool, so that queries cannot starve it.
	writer *writer
	// file is opened for the first backup, and stays open: closing it would take DuckDB's lock on it away.
	file *os.File
}

// checkpointBytes keeps checkpoints rare, since each compresses the last, partly filled row group again.
func checkpointBytes(o DuckDBOptions) int64 { return o.MemoryBytes / 4 }

func openEngine(ctx context.Context, o DuckDBOptions) (*engine, error) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(o.Path), 0o700), datadir.RefuseBrokenLink(o.Path)); err != nil {
		return nil, err
	}
	settings := url.Values{
		"autoinstall_known_extensions": {"false"},
		"autoload_known_extensions":    {"false"},
		"allow_community_extensions":   {"false"},
		"memory_limit":                 {strconv.FormatInt(o.MemoryBytes, 10) + "B"},
		"threads":                      {strconv.Itoa(o.Threads)},
		"temp_directory":               {o.Path + ".tmp"},
		// Every query that needs an order names it, and keeping one unasked makes threads wait and buffer.
		"preserve_insertion_order": {"false"},
		"checkpoint_threshold":     {strconv.FormatInt(checkpointBytes(o), 10) + "B"},
	}
	connector, err := duckdb.NewConnector("?"+settings.Encode(), nil)
	if err != nil {
		return nil, err
	}
	e := &engine{db: sql.OpenDB(connector), path: datadir.Target(o.Path)}
	e.db.SetMaxOpenConns(maxQueries + 1)
	if err = attachAfterCrash(ctx, e.db, e.path, o.Log); err == nil {
		e.writer, err = newWriter(ctx, connector)
	}
	if err != nil {
		return nil, errors.Join(err, e.db.Close())
	}
	return e, nil
}

func (e *engine) close() error {
	err := errors.Join(e.writer.close(), e.db.Close())
	if e.file != nil {
		err = errors.Join(err, e.file.Close())
	}
	return err
}
