package destination

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedRapid()
	m.Run()
}
