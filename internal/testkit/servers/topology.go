package servers

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

// Topology is a way for several servers to hold one database. JAUNT_TEST_ENGINES takes these names too.
type Topology string

const (
	// PostgresStandby is a primary and a synchronous standby.
	PostgresStandby Topology = "postgres-standby"
	// MariaDBReplica is a primary and a read-only, semi-synchronous replica.
	MariaDBReplica Topology = "mariadb-replica"
	// Galera is three members.
	Galera Topology = "galera"
)

// Replicated is the servers of a topology. The first is the primary, if there is one.
type Replicated []*Server

// StartReplicated returns servers that skip their syncs to disk.
func StartReplicated(topology Topology) (r Replicated, err error) {
	switch topology {
	case PostgresStandby:
		err = r.startPostgresPair()
	case MariaDBReplica:
		err = r.startMariaDBPair()
	default:
		err = r.startGalera()
	}
	if err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// Replicate gives the test servers of its own. They are slow to start, so a plain run skips it.
func Replicate(t *testing.T, topology Topology) Replicated {
	t.Helper()
	skipUnlessAskedFor(t, string(topology))
	r, err := StartReplicated(topology)
	checkStart(t, err)
	t.Cleanup(r.Stop)
	return r
}

func (r *Replicated) add(engine Engine, setUp func(*Server) error) (*Server, error) {
	s, err := launch(engine, setUp)
	if err == nil {
		*r = append(*r, s)
	}
	return s, err
}

func (r Replicated) Stop() {
	for _, s := range r {
		s.Stop()
	}
}

// NewDatabase makes an empty database on the first server, and returns its URL on each.
func (r Replicated) NewDatabase() (urls []string, err error) {
	first, err := r[0].NewDatabase()
	if err != nil {
		return nil, err
	}
	for _, s := range r {
		urls = append(urls, strings.Replace(first, r[0].url.Host, s.url.Host, 1))
		if slices.Contains(s.line, galeraOn) {
			// Other members apply the statement a moment later.
			if _, err := s.admin.Exec("SET STATEMENT wsrep_sync_wait = 1 FOR SELECT COUNT(*) FROM mysql.db"); err != nil {
				return nil, err
			}
		}
	}
	return urls, nil
}

// JoinHosts returns the first URL with the hosts of all.
func JoinHosts(urls ...string) string {
	hosts := make([]string, len(urls))
	for i, text := range urls {
		if address, err := url.Parse(text); err == nil {
			hosts[i] = address.Host
		}
	}
	return strings.Replace(urls[0], hosts[0], strings.Join(hosts, ","), 1)
}
