package servers

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"sync"

	"github.com/jaunt/jaunt/internal/store"
)

// The user has only the rights that the set-up grants, and a password that SQL must quote.
const shardedUser, shardedPassword = "sharded", `it's "a\ ;` + password

// Sharded is a Spider node and its shards.
type Sharded struct {
	Node   *Server
	Shards []*Server
}

// StartSharded starts empty servers. Unless they are durable, they skip their syncs to disk.
func StartSharded(shards int, durable bool) (*Sharded, error) {
	if _, err := find("ha_spider.so", "mariadb-plugin-spider", "/usr/lib*/mysql/plugin", "/usr/lib*/mariadb/plugin"); err != nil {
		return nil, err
	}
	all, failures := make([]*Server, 1+shards), make([]error, 1+shards)
	var starting sync.WaitGroup
	for i := range all {
		starting.Go(func() {
			all[i], failures[i] = launch(MariaDB, func(s *Server) error {
				err := s.makeMariaDB(durable)
				if i == 0 {
					s.line = append(s.line, "--plugin-load-add=ha_spider")
				} else {
					// Spider tells shards apart by their hosts alone.
					host := fmt.Sprint("127.0.0.", i+1)
					s.line = append(s.line, "--innodb-lock-wait-timeout=2", "--bind-address=127.0.0.1,"+host)
					s.url.Host = host + ":" + s.port
				}
				return err
			})
		})
	}
	starting.Wait()
	s := &Sharded{Node: all[0], Shards: all[1:]}
	if err := errors.Join(failures...); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Sharded) Stop() {
	for _, server := range append([]*Server{s.Node}, s.Shards...) {
		if server != nil {
			server.Stop()
		}
	}
}

// NewDatabase sets up an empty database over all shards, and returns its URL. It has the same name on every server.
func (s *Sharded) NewDatabase() (string, error) {
	addresses := make([]string, len(s.Shards))
	for i, shard := range s.Shards {
		addresses[i] = shard.Address()
	}
	return s.NewDatabaseVia(addresses...)
}

// NewDatabaseVia has the Spider node reach the first shards at these addresses, which may be those of proxies.
func (s *Sharded) NewDatabaseVia(addresses ...string) (string, error) {
	return s.SetUp("jaunt_"+strings.ToLower(rand.Text()), addresses...)
}

// SetUp runs the scripts for a database of that name, which may exist.
func (s *Sharded) SetUp(name string, addresses ...string) (string, error) {
	at := func(address string) string {
		return (&url.URL{Scheme: "mysql", User: url.UserPassword(shardedUser, shardedPassword), Host: address, Path: name}).String()
	}
	var shardURLs []string
	for _, address := range addresses {
		shardURLs = append(shardURLs, at(address))
	}
	nodeScript, shardScripts, err := store.ShardScripts(at(s.Node.Address()), shardURLs)
	for i, script := range shardScripts {
		err = errors.Join(err, s.Shards[i].RunScript(script))
	}
	if err != nil {
		return "", err
	}
	return at(s.Node.Address()), s.Node.RunScript(nodeScript)
}

// IsSharded says whether the URL is one that a Sharded gave.
func IsSharded(database string) bool { return strings.HasPrefix(database, "mysql://"+shardedUser+":") }

// RowsPerShard asks each shard itself how many rows it has of a table that is spread over all.
func (s *Sharded) RowsPerShard(database, table string) ([]int64, error) {
	address, err := url.Parse(database)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(s.Shards))
	for i, shard := range s.Shards {
		if err := shard.admin.QueryRow("SELECT COUNT(*) FROM " + address.Path[1:] + "." + table).Scan(&counts[i]); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// Address is the server's host and port.
func (s *Server) Address() string { return s.url.Host }

// Admin has every privilege, and no default database.
func (s *Server) Admin() *sql.DB { return s.admin }

// RunScript gives SQL to MariaDB's own client, as an operator would.
func (s *Server) RunScript(script string) error {
	client, err := find("mariadb", "mariadb-client")
	if err != nil {
		return err
	}
	cmd := exec.Command(client, "--no-defaults", "--host=127.0.0.1", "--port="+s.port, "--user=jaunt", "--password="+password)
	cmd.Stdin = strings.NewReader(script)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("run a script on %s: %w\n%s", s.Address(), err, output)
	}
	return nil
}
