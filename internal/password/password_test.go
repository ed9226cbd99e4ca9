package password

import (
	"net/netip"
	"strings"
	"testing"
	"time"
)

// cheap is the hash of "password" from the reference implementation's tests, which has low costs.
const cheap = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"

func TestHashes(t *testing.T) {
	hash, err := NewHasher(0, 1).Hash(t.Context(), "pass", [SaltBytes]byte{1})
	if err != nil || !strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$") || !matches(hash, "pass") || matches(hash, "Pass") {
		t.Errorf("got %q, %v", hash, err)
	}
	if !matches(cheap, "password") {
		t.Error("the reference hash does not match")
	}
	for _, broken := range []string{"", "password", strings.Replace(cheap, "t=2", "t=0", 1), cheap[:strings.LastIndex(cheap, "$")+1]} {
		if matches(broken, "password") {
			t.Errorf("%q matches", broken)
		}
	}
}

func TestWrongGuessesAreLimited(t *testing.T) {
	guard, start := NewGuard(NewHasher(0, 1)), time.Now()
	try := func(target int64, from int, after time.Duration, password string) Verdict {
		verdict, err := guard.Check(t.Context(), Guess{
			Target: target, From: netip.AddrFrom4([4]byte{192, 0, 2, byte(from)}), At: start.Add(after), Hash: cheap, Password: password,
		})
		if err != nil {
			t.Fatal(err)
		}
		return verdict
	}
	want := func(what string, got, want Verdict) {
		t.Helper()
		if got != want {
			t.Errorf("%s: got %+v, want %+v", what, got, want)
		}
	}
	for range 20 {
		want("a right guess", try(1, 0, 0, "password"), Verdict{Right: true})
	}
	for range 5 {
		want("a wrong guess", try(1, 0, 0, "wrong"), Verdict{})
	}
	want("the sixth", try(1, 0, time.Second, "password"), Verdict{Wait: 59 * time.Second})
	want("a minute later", try(1, 0, time.Minute, "wrong"), Verdict{})
	want("and at once again", try(1, 0, time.Minute, "wrong"), Verdict{Wait: time.Minute})

	looked := 0
	for from := range 200 {
		if try(1, from, time.Hour, "wrong").Wait == 0 {
			looked++
		}
	}
	if looked != 100 {
		t.Errorf("%d guesses from many addresses were looked at", looked)
	}
	want("a second later", try(1, 255, time.Hour+time.Second, "password"), Verdict{Right: true})
}
