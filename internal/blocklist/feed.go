package blocklist

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/stamp"
)

// retryWithin is the longest wait after a failure.
const retryWithin = 5 * time.Minute

// feed is written under both changing and the Lists' lock, so either is enough for reading it.
type feed struct {
	source   string
	changing sync.Mutex
	keys     keySet
	endsLine bool
	held     *heldList
	state    FeedState
}

type FeedState struct {
	// Name is the path, or as much of the URL as holds no key.
	Name string
	// Entries, Skipped and LoadedAt are those of the last good reading.
	Entries, Skipped  int
	LoadedAt, TriedAt time.Time
	// Failure is why the last reading was not used.
	Failure string
	// Held counts the entries of the last reading, if it is held because it may have been cut short.
	Held int
}

// IsURL tells a feed that is fetched from one that is a file.
func IsURL(source string) bool { return strings.Contains(source, "://") }

func nameOf(source string) string {
	if !IsURL(source) {
		return source
	}
	parsed, err := url.Parse(source)
	if err != nil {
		return "an invalid URL"
	}
	name := parsed.Scheme + "://" + parsed.Host + "/"
	folder, file := path.Split(parsed.Path)
	if len(folder) > 1 || file != "" && path.Ext(file) == "" {
		name += "…"
	}
	if path.Ext(file) == "" {
		return name
	}
	return strings.TrimSuffix(name, "/") + "/" + file
}

// OpenFeeds takes up the saved lists, and reads the feeds that are files. It fails for a file that has never been
// there, which is most likely mistyped.
func (l *Lists) OpenFeeds(ctx context.Context) error {
	for _, f := range l.feeds {
		if saved, at, err := readSaved(l.savedPath(f)); err == nil {
			l.adopt(f, saved, at)
		} else if !errors.Is(err, fs.ErrNotExist) {
			l.options.Log.Warn("cannot read the saved list of a blocklist feed", "feed", f.state.Name, "error", err)
		}
		if IsURL(f.source) {
			continue
		}
		if _, err := os.Stat(f.source); err != nil && len(f.keys) == 0 {
			return fmt.Errorf("blocklist-feeds: %w", err)
		}
		l.refresh(ctx, f)
	}
	return nil
}

// KeepRefreshing runs until ctx ends. Each feed has its own schedule, so a slow one holds up no other.
func (l *Lists) KeepRefreshing(ctx context.Context) {
	var running sync.WaitGroup
	for _, f := range l.feeds {
		running.Go(func() {
			if IsURL(f.source) {
				l.refresh(ctx, f)
			}
			for l.awaitTurn(ctx, f) {
				l.refresh(ctx, f)
			}
		})
	}
	running.Wait()
}

func (l *Lists) awaitTurn(ctx context.Context, f *feed) bool {
	wait := l.options.Refresh
	l.mu.RLock()
	failed := f.state.Failure != ""
	l.mu.RUnlock()
	if failed && (wait == 0 || wait > retryWithin) {
		wait = retryWithin
	}
	return wait > 0 && pause.For(ctx, wait)
}

func (l *Lists) refresh(ctx context.Context, f *feed) {
	read, err := l.read(ctx, f.source)
	if ctx.Err() != nil {
		return
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	now := stamp.Now()
	var held *heldList
	if err == nil {
		if err = f.doubt(read); err != nil {
			held = &heldList{read, now}
		}
	}
	if err != nil {
		l.options.Log.Warn("cannot refresh a blocklist feed; its last good list stays", "feed", f.state.Name, "entries", f.state.Entries, "error", err)
	} else {
		l.use(f, read, now)
	}
	l.conclude(f, now, held, err)
}

// conclude notes how the last reading ended.
func (l *Lists) conclude(f *feed, at time.Time, held *heldList, failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f.held, f.state.TriedAt, f.state.Held, f.state.Failure = held, at, 0, ""
	if held != nil {
		f.state.Held = held.entries
	}
	if failure != nil {
		f.state.Failure = strings.ToValidUTF8(failure.Error(), "?")
	}
}

// use makes a reading the last good list.
func (l *Lists) use(f *feed, read list, at time.Time) {
	unchanged := slices.Equal(read.keys, f.keys) && read.skipped == f.state.Skipped && read.endsLine == f.endsLine
	if !unchanged || os.Chtimes(l.savedPath(f), at, at) != nil {
		if err := save(l.savedPath(f), read); err != nil {
			l.options.Log.Warn("cannot save the list of a blocklist feed for the next start", "feed", f.state.Name, "error", err)
		}
	}
	l.adopt(f, read, at)
}

func (l *Lists) adopt(f *feed, read list, at time.Time) {
	changed := !slices.Equal(read.keys, f.keys)
	l.mu.Lock()
	defer l.mu.Unlock()
	f.endsLine = read.endsLine
	if f.state.Entries, f.state.Skipped, f.state.LoadedAt = read.entries, read.skipped, at; changed {
		f.keys = read.keys
		l.advance()
	}
}

func (l *Lists) read(ctx context.Context, source string) (list, error) {
	if !IsURL(source) {
		file, err := os.Open(source)
		if err != nil {
			return list{}, err
		}
		defer file.Close()
		return parseFeed(file)
	}
	response, err := l.options.Client.Do(ctx, outbound.Request{Method: http.MethodGet, URL: source, MaxBytes: maxFeedBytes, Follow: true})
	// This error would repeat the URL, which may hold a key.
	if withURL, found := errors.AsType[*url.Error](err); found {
		err = withURL.Err
	}
	switch {
	case err != nil:
		return list{}, err
	case response.Status != http.StatusOK:
		return list{}, fmt.Errorf("the server answered %d", response.Status)
	case response.Cut:
		return list{}, errFeedTooLarge
	}
	return parseFeed(bytes.NewReader(response.Body))
}
