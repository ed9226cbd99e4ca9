package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// clusterEngines is a real server of each engine.
type clusterEngines struct {
	all             []engine
	flags           []string
	records, clicks *sql.DB
	redis           *servers.Redis
	nats            *servers.NATS
	stops           []func()
}

type engine struct {
	name string
	pid  func() int
	// calls is the server's own count.
	calls func() (int64, error)
}

type engineUse struct {
	calls int64
	cpu   time.Duration
}

func startClusterEngines() (*clusterEngines, error) {
	e := &clusterEngines{}
	for _, start := range []func() error{e.startPostgres, e.startRedis, e.startClickHouse, e.startNATS} {
		if err := start(); err != nil {
			e.stop()
			return nil, err
		}
	}
	return e, nil
}

func (e *clusterEngines) stop() {
	for _, stop := range e.stops {
		stop()
	}
}

func (e *clusterEngines) args(withRedis bool) []string {
	if withRedis {
		return append([]string{"--redis", e.redis.URL}, e.flags...)
	}
	return append([]string{}, e.flags...)
}

// open makes a database on the server, and gives its URL to the flag.
func (e *clusterEngines) open(server *servers.Server, driver, flag string) (*sql.DB, error) {
	e.stops = append(e.stops, server.Stop)
	address, err := server.NewDatabase()
	if err != nil {
		return nil, err
	}
	e.flags = append(e.flags, flag, address)
	return sql.Open(driver, address)
}

func numberFrom(db *sql.DB, query string) (n int64, err error) {
	err = db.QueryRow(query).Scan(&n)
	return n, err
}

func (e *clusterEngines) startPostgres() error {
	server, err := servers.Start(servers.Postgres, true)
	if err != nil {
		return err
	}
	if e.records, err = e.open(server, "pgx", "--database"); err != nil {
		return err
	}
	e.records.SetMaxIdleConns(0)
	e.all = append(e.all, engine{"PostgreSQL", server.PID, func() (int64, error) {
		return numberFrom(e.records, "SELECT sum(calls) FROM pg_stat_statements")
	}})
	if _, err = e.records.Exec("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements"); err != nil {
		return err
	}
	server.Crash()
	if err = server.Resume(); err == nil {
		_, err = e.records.Exec("CREATE EXTENSION pg_stat_statements")
	}
	return err
}

func (e *clusterEngines) startClickHouse() error {
	server, err := servers.StartClickHouse()
	if err != nil {
		return err
	}
	e.all = append(e.all, engine{"ClickHouse", server.PID, func() (int64, error) {
		return numberFrom(e.clicks, "SELECT toInt64(value) FROM system.events WHERE event = 'Query'")
	}})
	e.clicks, err = e.open(server, "clickhouse", "--warehouse")
	return err
}

func (e *clusterEngines) startRedis() (err error) {
	if e.redis, err = servers.StartRedis(); err != nil {
		return err
	}
	e.stops = append(e.stops, e.redis.Stop)
	e.all = append(e.all, engine{"Redis", e.redis.PID, func() (int64, error) { return e.redisFigure("total_commands_processed") }})
	return nil
}

func (e *clusterEngines) redisFigure(name string) (int64, error) {
	info, err := e.redis.Do("INFO")
	figure := regexp.MustCompile(`\b` + name + `[:=](\d+)`).FindStringSubmatch(info)
	if figure == nil {
		return 0, errors.Join(fmt.Errorf("no %s in Redis's INFO", name), err)
	}
	return strconv.ParseInt(figure[1], 10, 64)
}

func (e *clusterEngines) startNATS() error {
	monitor, err := servers.FreeAddress()
	if err != nil {
		return err
	}
	server, err := servers.StartNATS("http: " + strconv.Quote(monitor))
	if err != nil {
		return err
	}
	e.nats, e.stops, e.flags = server, append(e.stops, server.Stop), append(e.flags, "--nats", server.URL)
	e.all = append(e.all, engine{"NATS", server.PID, func() (int64, error) {
		answer, err := http.Get("http://" + monitor + "/varz")
		if err != nil {
			return 0, err
		}
		defer answer.Body.Close()
		var figures struct {
			Messages int64 `json:"in_msgs"`
		}
		err = json.NewDecoder(answer.Body).Decode(&figures)
		return figures.Messages, err
	}})
	return nil
}

func (e *clusterEngines) use() (all []engineUse, err error) {
	all = make([]engineUse, len(e.all))
	for i, server := range e.all {
		if all[i].calls, err = server.calls(); err != nil {
			return nil, fmt.Errorf("count the calls of %s: %w", server.name, err)
		}
		if all[i].cpu, err = cpuWithChildren(server.pid()); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// cpuWithChildren covers those that run and those that have ended, since PostgreSQL has one for each connection.
func cpuWithChildren(pid int) (time.Duration, error) {
	total, err := statTicks(pid, 4)
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for child := range strings.FieldsSeq(string(children)) {
		id, _ := strconv.Atoi(child)
		own, _ := cpuTime(id) // It may just have ended.
		total += own
	}
	return total, err
}

func (e *clusterEngines) sizes(links int, clicks int64, cacheBytes float64) (table, error) {
	t := table{caption: "Bytes, with indexes.", columns: []string{"Thing", "Where", "Bytes each"}}
	stored, countErr := numberFrom(e.clicks, "SELECT toInt64(count()) FROM clicks")
	clickBytes, clicksErr := numberFrom(e.clicks, "SELECT toInt64(sum(bytes_on_disk)) FROM system.parts WHERE active AND table = 'clicks'")
	// A counter's old versions would count too, until the server reuses their room.
	_, vacuumErr := e.records.Exec("VACUUM FULL link_counts, link_ranks")
	recordBytes, recordsErr := numberFrom(e.records, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE relname <> 'changes'")
	redisBytes, memoryErr := e.redisFigure("used_memory")
	entries, entriesErr := e.redisFigure("keys")
	if err := errors.Join(countErr, clicksErr, vacuumErr, recordsErr, memoryErr, entriesErr); err != nil {
		return t, err
	}
	if stored != clicks {
		return t, fmt.Errorf("ClickHouse has %d clicks, and the nodes stored %d", stored, clicks)
	}
	t.add("A link, with its counter and audit entry", "PostgreSQL", whole(float64(recordBytes)/float64(links)))
	t.add("A link", "A node's cache, by its own estimate", whole(cacheBytes/float64(links)))
	t.add("A link", "Redis", whole(float64(redisBytes)/float64(entries)))
	t.add("A click", "ClickHouse", whole(float64(clickBytes)/float64(clicks)))
	return t, nil
}
