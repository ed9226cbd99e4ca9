package throttle

import (
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/proxy"
)

func TestWindowsAndPenalties(t *testing.T) {
	for penalty, wait := range map[time.Duration]time.Duration{0: 50 * time.Second, time.Hour: time.Hour} {
		l, start := New(Rate{Count: 2, Per: time.Minute}, penalty), time.Now()
		if l.Take(ID(1), start); l.AnyFull(start) {
			t.Error("one event of two filled the window")
		}
		full := start.Add(10 * time.Second)
		if got, want := l.Take(ID(1), full), (Verdict{Limit: 2, Reset: wait}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if last := full.Add(wait - time.Second); !l.Take(ID(1), last).Refused || l.Wait(ID(1), last) != time.Second || l.Wait(ID(2), last) != 0 {
			t.Errorf("with a penalty of %v, the last second is wrong", penalty)
		}
		if end := full.Add(wait); l.AnyFull(end) || l.Take(ID(1), end) != (Verdict{Limit: 2, Remaining: 1, Reset: time.Minute}) {
			t.Errorf("with a penalty of %v, the window did not end", penalty)
		}
	}
}

func TestConcurrentEventsAreCountedExactly(t *testing.T) {
	l, now := New(Rate{Count: 5000, Per: time.Minute}, 0), time.Now()
	var allowed atomic.Int64
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 1000 {
				if !l.Take(ID(1), now).Refused {
					allowed.Add(1)
				}
			}
		})
	}
	if callers.Wait(); allowed.Load() != 5000 {
		t.Errorf("%d were allowed", allowed.Load())
	}
}

func TestAFloodOfAddressesFreesNobodyAndTakesNoMemory(t *testing.T) {
	s, now := NewStrikes(Rate{Count: 3, Per: time.Minute}, time.Hour, new(proxy.Trust), slog.Default()), time.Now()
	guesser, next := netip.MustParseAddr("192.0.2.1"), 0
	for range 3 {
		s.Note(guesser, now)
	}
	allocations := testing.AllocsPerRun(4*sets*slotsPerSet, func() {
		next++
		address := netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 0, byte(next >> 16), byte(next >> 8), byte(next)})
		if s.Note(address, now); s.Blocked(address, now) > 0 {
			t.Fatalf("%v is blocked after one failure", address)
		}
	})
	if wait := s.Blocked(guesser, now); allocations > 0 || wait != time.Hour {
		t.Errorf("each address took %v allocations, and the guesser waits %v", allocations, wait)
	}
}

func TestAProxyRaisesOneWarning(t *testing.T) {
	trust, err := proxy.ParseTrust([]string{"192.0.2.0/24"})
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{"192.0.2.1", "::1", "192.168.0.1", "fe80::1", "162.158.0.1"} {
		var log strings.Builder
		s, now := NewStrikes(Rate{Count: 3, Per: time.Minute}, 0, trust, slog.New(slog.NewTextHandler(&log, nil))), time.Now()
		for failures := 1; failures < 10; failures++ {
			s.Note(netip.MustParseAddr(address), now)
			if warnings := strings.Count(log.String(), "trusted-proxies"); s.AnyBlocked(now) || warnings != min(1, failures/3) {
				t.Fatalf("after %d failures of %s, blocked is %v and the log has %q", failures, address, s.AnyBlocked(now), log.String())
			}
		}
	}
}

func BenchmarkBlocked(b *testing.B) {
	s, now := NewStrikes(Rate{Count: 1, Per: time.Minute}, 0, new(proxy.Trust), slog.Default()), time.Now()
	visitor := netip.MustParseAddr("192.0.2.1")
	for _, name := range []string{"nobody", "another"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Blocked(visitor, now)
			}
		})
		s.Note(visitor.Next(), now)
	}
}

func TestTranslatedAddressesCountApart(t *testing.T) {
	key := func(written string) Key { return Address(netip.MustParseAddr(written)) }
	if one := key("64:ff9b::203.0.113.9"); one != key("203.0.113.9") || one == key("64:ff9b::198.51.100.7") {
		t.Error("NAT64 addresses do not count as the IPv4 ones that they hold")
	}
}
