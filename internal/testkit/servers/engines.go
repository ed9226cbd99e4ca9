package servers

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"

	_ "github.com/go-sql-driver/mysql" // The driver of MariaDB's administrator.
	_ "github.com/jackc/pgx/v5/stdlib" // And that of PostgreSQL's.
)

func (s *Server) makePostgres(durable bool) error {
	initdb, err := find("initdb", "postgresql", "/usr/lib/postgresql/*/bin")
	if err != nil {
		return err
	}
	data, passwordFile := filepath.Join(s.dir, "data"), filepath.Join(s.dir, "password")
	s.owner = "postgres"
	if err := os.WriteFile(passwordFile, []byte(password), 0o644); err != nil {
		return err
	}
	err = s.prepare(initdb, "--pgdata", data, "--username", "jaunt", "--pwfile", passwordFile, "--auth", "md5",
		"--encoding", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	return s.configurePostgres(filepath.Join(filepath.Dir(initdb), "postgres"), durable)
}

func (s *Server) configurePostgres(program string, durable bool) (err error) {
	s.line = []string{program, "-D", filepath.Join(s.dir, "data"), "-h", "127.0.0.1", "-p", s.port, "-k", "", "-N", "300"}
	if durable {
		s.line = append(s.line, "--shared_buffers=1GB", "--max_wal_size=4GB")
	} else {
		s.line = append(s.line, "-F")
	}
	s.url = url.URL{Scheme: "postgres", User: url.UserPassword("jaunt", password), Host: "127.0.0.1:" + s.port, RawQuery: "sslmode=disable"}
	admin := s.url
	admin.Path = "postgres"
	s.admin, err = sql.Open("pgx", admin.String())
	return err
}

func (s *Server) makeMariaDB(durable bool) error {
	install, err := find("mariadb-install-db", "mariadb-server")
	if err != nil {
		return err
	}
	server, err := find("mariadbd", "mariadb-server", "/usr/sbin")
	if err != nil {
		return err
	}
	s.owner = "mysql"
	settings := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--tmpdir=" + s.dir}
	if durable {
		settings = append(settings, "--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G")
	} else {
		settings = append(settings, "--debug-no-sync", "--innodb-flush-method=nosync", "--innodb-log-file-size=16M", "--innodb-file-per-table=0")
	}
	if err := s.prepare(append(append([]string{install}, settings...), "--skip-test-db", "--skip-name-resolve")...); err != nil {
		return err
	}
	users := filepath.Join(s.dir, "users.sql")
	if err := os.WriteFile(users, []byte("GRANT ALL ON *.* TO jaunt@'127.0.0.1' IDENTIFIED BY '"+password+"' WITH GRANT OPTION;\n"), 0o644); err != nil {
		return err
	}
	s.line = append(append([]string{server}, settings...), "--bind-address=127.0.0.1", "--port="+s.port, "--max-connections=300",
		"--socket="+filepath.Join(s.dir, "socket"), "--init-file="+users, "--skip-name-resolve")
	s.url = url.URL{Scheme: "mysql", User: url.UserPassword("jaunt", password), Host: "127.0.0.1:" + s.port}
	s.admin, err = sql.Open("mysql", "jaunt:"+password+"@tcp(127.0.0.1:"+s.port+")/")
	return err
}
