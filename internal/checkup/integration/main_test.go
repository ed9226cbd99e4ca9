package integration_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }
