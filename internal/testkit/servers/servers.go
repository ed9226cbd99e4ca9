// Package servers runs real database servers for tests and benchmarks, on free loopback ports and in temporary folders.
package servers

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// Engine is a kind of database.
type Engine string

const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
	MariaDB  Engine = "mariadb"
	// Spider is a MariaDB server in front of shards. Tests run on it only when they are asked to.
	Spider Engine = "spider"
)

var Engines = []Engine{SQLite, Postgres, MariaDB}

// ErrMissing is in the chain of the error for a program that is not installed.
var ErrMissing = errors.New("not installed")

// password has the characters that a URL must escape.
const password = "p@ss/w:rd?#%"

// Server is one running database server.
type Server struct {
	daemon
	engine Engine
	// owner is the system's user for the server, since some refuse to run as root.
	owner string
	port  string
	line  []string
	// url is that of a database, but for its name.
	url   url.URL
	admin *sql.DB
}

// Start makes and starts an empty server. Unless it is durable, it skips its syncs to disk, which only a power loss
// could tell.
func Start(engine Engine, durable bool) (*Server, error) {
	return launch(engine, func(s *Server) error {
		if engine == Postgres {
			return s.makePostgres(durable)
		}
		return s.makeMariaDB(durable)
	})
}

// launch starts a server, once set up has made its data and its command line.
func launch(engine Engine, setUp func(*Server) error) (s *Server, err error) {
	s = &Server{engine: engine}
	if s.port, err = FreePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "jaunt-"+string(engine)+"-"); err != nil {
		return nil, err
	}
	if err = setUp(s); err == nil {
		err = s.Resume()
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("start %s: %w", engine, err)
	}
	return s, nil
}

// The system gives out no port of this range by itself, so no connection takes a server's while that restarts. Each
// process goes through it from a place of its own.
const firstPort, ports = 20_000, 12_000

var portsGiven, portsOffset = atomic.Int64{}, mathrand.Int64N(ports)

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (port string, err error) {
	for range 100 {
		port = strconv.FormatInt(firstPort+(portsOffset+portsGiven.Add(1))%ports, 10)
		var socket net.Listener
		if socket, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, socket.Close()
		}
	}
	return "", err
}

// FreeAddress is FreePort with its host.
func FreeAddress() (string, error) {
	port, err := FreePort()
	return "127.0.0.1:" + port, err
}

// find looks for a program on the path, and then where packages put it.
func find(program, debianPackage string, patterns ...string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	for _, pattern := range patterns {
		if paths, _ := filepath.Glob(filepath.Join(pattern, program)); len(paths) > 0 {
			return paths[len(paths)-1], nil
		}
	}
	return "", fmt.Errorf("%s is %w; on Debian it is in the package %s", program, ErrMissing, debianPackage)
}

func (s *Server) command(line ...string) (*exec.Cmd, error) {
	cmd := tiedCommand(line...)
	cmd.Dir = s.dir
	return cmd, runAs(cmd, s.owner, s.dir)
}

func (s *Server) prepare(line ...string) error {
	cmd, err := s.command(line...)
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", line[0], err, output)
	}
	return nil
}

// Resume starts the server again after Crash, on the same data and port.
func (s *Server) Resume() error {
	cmd, err := s.command(s.line...)
	if err != nil {
		return err
	}
	return s.run(cmd, func([]byte) bool { return s.admin.Ping() == nil })
}

// Crash ends the server at once, so that it has to recover from its log.
func (s *Server) Crash() {
	signal := syscall.SIGKILL
	if s.engine == Postgres {
		signal = syscall.SIGQUIT // SIGKILL would leave its children running.
	}
	s.end(signal)
}

// Stop ends the server and deletes its data.
func (s *Server) Stop() {
	if s.admin != nil {
		s.admin.Close()
	}
	s.Crash()
	_ = os.RemoveAll(s.dir)
}

// NewDatabase makes an empty database with the server's default collation, and returns its URL.
func (s *Server) NewDatabase() (string, error) {
	address := s.url
	address.Path = "jaunt_" + strings.ToLower(rand.Text())
	_, err := s.admin.Exec("CREATE DATABASE " + address.Path)
	return address.String(), err
}
