package servers

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// isAskedFor is for the servers that a plain run leaves out. JAUNT_TEST_ENGINES must list one, or be empty while
// JAUNT_TEST_ALL is set.
func isAskedFor(server string) bool {
	chosen := os.Getenv("JAUNT_TEST_ENGINES")
	return chosen == "" && os.Getenv("JAUNT_TEST_ALL") != "" || slices.Contains(strings.Split(chosen, ","), server)
}

func skipUnlessAskedFor(t *testing.T, server string) {
	t.Helper()
	if !isAskedFor(server) {
		t.Skipf("set JAUNT_TEST_ALL=1 or JAUNT_TEST_ENGINES=%s to run this", server)
	}
}
