package certificate_test

import (
	"os"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) {
	// Pebble would otherwise sleep, refuse and skip validations at random.
	for name, value := range map[string]string{"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0", "PEBBLE_AUTHZREUSE": "0"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	servers.Main(m)
}
