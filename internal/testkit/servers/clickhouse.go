package servers

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/ClickHouse/clickhouse-go/v2" // The driver of ClickHouse's administrator.

	"github.com/jaunt/jaunt/internal/testkit"
)

const ClickHouse Engine = "clickhouse"

// clickHouseConfig opens only the native port, and keeps the users in the same file.
const clickHouseConfig = `<yandex>
	<logger><level>warning</level><console>1</console></logger>
	<listen_host>127.0.0.1</listen_host><tcp_port>%s</tcp_port>
	<path>%s/data/</path><mark_cache_size>5368709120</mark_cache_size><timezone>Asia/Kathmandu</timezone>
	<send_crash_reports><enabled>false</enabled></send_crash_reports>
	<users_config>config.xml</users_config><profiles><default></default></profiles><quotas><default></default></quotas>
	<users><jaunt>
		<password>%s</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
	</jaunt></users>
</yandex>`

// StartClickHouse makes and starts an empty server. Its zone is not UTC, so that no query can rely on that.
func StartClickHouse() (s *Server, err error) {
	program, err := find("clickhouse-server", "clickhouse-server", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	s = &Server{engine: ClickHouse, owner: "clickhouse"}
	if s.port, err = FreePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "jaunt-clickhouse-"); err != nil {
		return nil, err
	}
	config := filepath.Join(s.dir, "config.xml")
	s.line = []string{program, "--config-file=" + config}
	s.url = url.URL{Scheme: "clickhouse", User: url.UserPassword("jaunt", password), Host: "127.0.0.1:" + s.port}
	if err = os.WriteFile(config, fmt.Appendf(nil, clickHouseConfig, s.port, s.dir, password), 0o644); err == nil {
		s.admin, err = sql.Open("clickhouse", s.url.String())
	}
	if err == nil {
		err = s.Resume()
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	return s, nil
}

// EachWarehouse runs the test for DuckDB, with an empty URL, and for ClickHouse if that is asked for.
func EachWarehouse(t *testing.T, test func(t *testing.T, warehouse string)) {
	t.Helper()
	t.Run("duckdb", func(t *testing.T) { test(t, "") })
	if isAskedFor(string(ClickHouse)) {
		t.Run("clickhouse", func(t *testing.T) { test(t, NewWarehouse(t)) })
	}
}

// NewWarehouse returns the URL of an empty database on the package's ClickHouse server. A plain run skips the test.
func NewWarehouse(t *testing.T) string {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if !shared.inMain {
		t.Fatal("the package's TestMain must call servers.Main, or its servers would leave their folders behind")
	}
	if shared.running[ClickHouse] == nil {
		shared.running[ClickHouse] = startClickHouse(t)
	}
	return shared.running[ClickHouse].databaseFor(t)
}

// OwnWarehouse is like NewWarehouse, but gives the test a server of its own, which it may crash.
func OwnWarehouse(t *testing.T) (server *Server, warehouse string) {
	t.Helper()
	server = startClickHouse(t)
	t.Cleanup(server.Stop)
	return server, server.databaseFor(t)
}

func startClickHouse(t *testing.T) *Server {
	t.Helper()
	if !isAskedFor(string(ClickHouse)) {
		t.Skip("ClickHouse is tested with JAUNT_TEST_ALL=1, or if JAUNT_TEST_ENGINES lists clickhouse")
	}
	s, err := StartClickHouse()
	if errors.Is(err, ErrMissing) {
		testkit.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	return s
}
