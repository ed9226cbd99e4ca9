package apitest

import (
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// EachWarehouse runs the test with a new server on each engine for clicks that is asked for.
func EachWarehouse(t *testing.T, test func(t *testing.T, s *Server), adjust ...func(*config.Settings)) {
	t.Helper()
	servers.EachWarehouse(t, func(t *testing.T, warehouse string) {
		test(t, Start(t, "", append([]func(*config.Settings){WithWarehouse(warehouse)}, adjust...)...))
	})
}

// RunWithWarehouses is Run, and then runs the test on ClickHouse too, if that is asked for.
func RunWithWarehouses(t *testing.T, test func(t *testing.T, s *Server), adjust ...func(*config.Settings)) {
	t.Helper()
	Run(t, test, adjust...)
	t.Run("clickhouse", func(t *testing.T) { test(t, Start(t, "", append(adjust, WithWarehouse(servers.NewWarehouse(t)))...)) })
}

func WithWarehouse(url string) func(*config.Settings) {
	return func(s *config.Settings) { s.Warehouse = url }
}
