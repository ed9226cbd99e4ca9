package miss

import (
	"strconv"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"

	"github.com/jaunt/jaunt/internal/text"
)

func TestAFloodDoesNotAllocate(t *testing.T) {
	tally, now, number := &Tally{}, time.Now(), int64(1e9)
	path, referrer := make([]byte, 0, 32), []byte("https://example.com/page")
	flood := func() {
		for range 100_000 {
			number++
			tally.Note(1, strconv.AppendInt(path, number, 10), referrer, now)
		}
	}
	if allocations := testing.AllocsPerRun(1, flood); allocations > 1000 {
		t.Errorf("%v allocations for 100,000 new paths", allocations)
	}
}

func TestReferrerHost(t *testing.T) {
	for referrer, want := range map[string]string{
		"https://user:secret@News.Example.com.:8443/a?b": "news.example.com", "android-app://com.example.app": "com.example.app",
		"http://[2001:db8::1]/%zz": "2001:db8::1", "https://a<b>.com/": "", "https://\xff/": "", "example.com": "", "": "",
	} {
		if got := click.ReferrerHost(string(originOf([]byte(referrer)))); got != want {
			t.Errorf("%q: got %q, want %q", referrer, got, want)
		}
	}
}

func FuzzNote(f *testing.F) {
	f.Add([]byte("a\x00\xff"), []byte("https://\x00"))
	f.Add(make([]byte, 1000), append([]byte("https://"), make([]byte, 1000)...))
	f.Fuzz(func(t *testing.T, path, referrer []byte) {
		tally := &Tally{}
		tally.Note(1, path, referrer, time.Now())
		misses := tally.drain()[1]
		for _, m := range misses {
			if len(m.Path) > maxPathBytes || text.Line("path", m.Path+m.Referrer, maxPathBytes+maxOriginBytes) != nil {
				t.Errorf("%+v cannot be stored", m)
			}
		}
		if len(misses) != 1 {
			t.Errorf("got %v", misses)
		}
	})
}

func BenchmarkFlood(b *testing.B) {
	tally, now, path := &Tally{}, time.Now(), make([]byte, 0, 32)
	b.ReportAllocs()
	for number := int64(0); b.Loop(); number++ {
		tally.Note(1, strconv.AppendInt(path, number, 10), nil, now)
	}
}
