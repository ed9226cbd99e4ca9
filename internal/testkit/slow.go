package testkit

import (
	"os"
	"testing"
)

// Slow leaves a test of more than a second to the full checks.
func Slow(t testing.TB) {
	t.Helper()
	if os.Getenv("JAUNT_TEST_ALL") != "1" {
		t.Skip("a slow test; JAUNT_TEST_ALL=1 runs it")
	}
}
