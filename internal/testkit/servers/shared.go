package servers

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
)

// The tests of a package share one server of each engine, and each has a database of its own.
var shared struct {
	sync.Mutex
	inMain  bool
	running map[Engine]*Server
	sharded *Sharded
	// spiderToo says that JAUNT_TEST_ALL covers Spider.
	spiderToo bool
}

// Main runs a package's tests, and then stops the servers that they started. Call it from TestMain.
func Main(m *testing.M) {
	shared.inMain, shared.running = true, map[Engine]*Server{}
	m.Run()
	for _, s := range shared.running {
		s.Stop()
	}
	if shared.sharded != nil {
		shared.sharded.Stop()
	}
}

// MainWithSpider is Main for a package whose tests also run on Spider under JAUNT_TEST_ALL.
func MainWithSpider(m *testing.M) {
	shared.spiderToo = true
	Main(m)
}

// Each runs the test once for each engine, with the URL of an empty database. That is empty for SQLite.
func Each(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	each(t, andSpider(Engines), func(t *testing.T, engine Engine) { test(t, newDatabase(t, engine)) })
}

// EachIfAsked is Each for the many tests of behaviour above the store. Unless a variable asks for more, they run on
// SQLite alone, which keeps a plain run short.
func EachIfAsked(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	engines := Engines
	if os.Getenv("JAUNT_TEST_ALL")+os.Getenv("JAUNT_TEST_ENGINES") == "" {
		engines = Engines[:1]
	}
	each(t, andSpider(engines), func(t *testing.T, engine Engine) { test(t, newDatabase(t, engine)) })
}

// EachShared is like Each, for the engines that several nodes can share.
func EachShared(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	each(t, andSpider(Engines[1:]), func(t *testing.T, engine Engine) { test(t, newDatabase(t, engine)) })
}

// EachOwn is like EachShared, but gives the test a server of its own, which it may crash.
func EachOwn(t *testing.T, test func(t *testing.T, server *Server, database string)) {
	t.Helper()
	each(t, Engines[1:], func(t *testing.T, engine Engine) {
		s := start(t, engine)
		t.Cleanup(s.Stop)
		test(t, s, s.databaseFor(t))
	})
}

// Beside returns the URL of another empty database on the server that EachShared gave.
func Beside(t *testing.T, database string) string {
	t.Helper()
	if strings.HasPrefix(database, string(Postgres)) {
		return newDatabase(t, Postgres)
	}
	if IsSharded(database) {
		return newDatabase(t, Spider)
	}
	return newDatabase(t, MariaDB)
}

// OnShards gives the test the package's Spider node and shards. It may crash them, if it resumes them.
func OnShards(t *testing.T, test func(*testing.T, *Sharded)) {
	t.Helper()
	each(t, andSpider(nil), func(t *testing.T, _ Engine) { test(t, sharedShards(t)) })
}

func andSpider(engines []Engine) []Engine {
	if !shared.spiderToo && os.Getenv("JAUNT_TEST_ENGINES") == "" {
		return engines
	}
	return append(slices.Clip(engines), Spider)
}

func sharedShards(t *testing.T) *Sharded {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	checkMain(t)
	if shared.sharded == nil {
		var err error
		shared.sharded, err = StartSharded(2, false)
		checkStart(t, err)
	}
	return shared.sharded
}

func checkMain(t *testing.T) {
	t.Helper()
	if !shared.inMain {
		t.Fatal("the package's TestMain must call servers.Main, or its servers would leave their folders behind")
	}
}

// each leaves out the engines that JAUNT_TEST_ENGINES does not list. A plain run leaves out MariaDB, the slowest.
func each(t *testing.T, engines []Engine, test func(*testing.T, Engine)) {
	t.Helper()
	chosen := os.Getenv("JAUNT_TEST_ENGINES")
	if chosen+os.Getenv("JAUNT_TEST_ALL") == "" {
		chosen = "sqlite,postgres"
	}
	for _, engine := range engines {
		if chosen == "" || slices.Contains(strings.Split(chosen, ","), string(engine)) {
			t.Run(string(engine), func(t *testing.T) { test(t, engine) })
		}
	}
}

func newDatabase(t *testing.T, engine Engine) string {
	t.Helper()
	if engine == SQLite {
		return ""
	}
	if engine == Spider {
		address, err := sharedShards(t).NewDatabase()
		if err != nil {
			t.Fatal(err)
		}
		return address
	}
	shared.Lock()
	defer shared.Unlock()
	checkMain(t)
	if shared.running[engine] == nil {
		shared.running[engine] = start(t, engine)
	}
	return shared.running[engine].databaseFor(t)
}

func start(t *testing.T, engine Engine) *Server {
	t.Helper()
	s, err := Start(engine, false)
	checkStart(t, err)
	return s
}

func checkStart(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) {
		testkit.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
}

func (s *Server) databaseFor(t *testing.T) string {
	t.Helper()
	address, err := s.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return address
}
