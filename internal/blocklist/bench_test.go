package blocklist_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/link"
)

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkScreen times what the lists add to a redirect: for a route with a verdict, and for one that needs a new one.
func BenchmarkScreen(b *testing.B) {
	for _, entries := range []int{0, 1000, 1_000_000} {
		options := blocklist.Options{Folder: b.TempDir(), Log: slog.Default()}
		if entries > 0 {
			options.Feeds = []string{writeFeed(b, entries)}
		}
		before, began := heapBytes(), time.Now()
		lists := blocklist.NewLists(nil, options)
		if err := lists.OpenFeeds(b.Context()); err != nil {
			b.Fatal(err)
		}
		took, held := time.Since(began), heapBytes()-before
		if lists.Judge("https://www.host-1.example/").Blocked != (entries > 0) {
			b.Fatal("the feed is not in use")
		}
		routes := make([]link.Route, 10_000)
		for i := range routes {
			routes[i].URL = fmt.Sprintf("https://www.site-%d.example/articles/2026/a-long-read?page=2", i)
			routes[i].Screen(lists)
		}
		b.Run(fmt.Sprint("cached/", entries), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				routes[i%len(routes)].Screen(lists)
			}
			b.ReportMetric(held/1e6, "MB-held")
			b.ReportMetric(took.Seconds(), "s-to-read")
		})
		b.Run(fmt.Sprint("first/", entries), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				route := link.Route{URL: routes[i%len(routes)].URL}
				route.Screen(lists)
			}
		})
	}
}

// writeFeed makes one entry in ten a URL.
func writeFeed(b *testing.B, entries int) string {
	var content bytes.Buffer
	for i := range entries {
		if i%10 == 0 {
			fmt.Fprintf(&content, "https://files-%d.example/download/a.exe\n", i)
		} else {
			fmt.Fprintf(&content, "0.0.0.0 host-%d.example\n", i)
		}
	}
	path := filepath.Join(b.TempDir(), "feed")
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}
