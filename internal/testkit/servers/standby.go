package servers

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

func (r *Replicated) startPostgresPair() error {
	primary, err := r.add(Postgres, func(s *Server) error { return s.makePostgres(false) })
	if err != nil {
		return err
	}
	_, err = r.add(Postgres, func(s *Server) error {
		s.owner = primary.owner
		program, err := filepath.EvalSymlinks(primary.line[0])
		if err != nil {
			return err
		}
		err = s.prepare(filepath.Join(filepath.Dir(program), "pg_basebackup"), "--pgdata", filepath.Join(s.dir, "data"),
			"--write-recovery-conf", "--checkpoint", "fast", "--no-sync",
			"--dbname", fmt.Sprintf("host=127.0.0.1 port=%s user=jaunt password='%s'", primary.port, password))
		if err != nil {
			return err
		}
		return s.configurePostgres(program, false)
	})
	if err == nil {
		err = primary.administer("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()")
	}
	if err != nil {
		return err
	}
	return primary.awaitTrue("SELECT COUNT(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'")
}

func (r *Replicated) startMariaDBPair() error {
	for _, settings := range [][]string{
		{"--server-id=1", "--log-bin=binlog", "--binlog-format=ROW", "--rpl-semi-sync-master-wait-point=AFTER_SYNC",
			"--rpl-semi-sync-master-timeout=3600000"},
		{"--server-id=2", "--read-only", "--relay-log=relay", "--rpl-semi-sync-slave-enabled"},
	} {
		_, err := r.add(MariaDB, func(s *Server) error {
			err := s.makeMariaDB(false)
			s.line = append(s.line, settings...)
			return err
		})
		if err != nil {
			return err
		}
	}
	primary, replica := (*r)[0], (*r)[1]
	if err := primary.administer("SET GLOBAL rpl_semi_sync_master_enabled = ON"); err != nil {
		return err
	}
	err := replica.administer(fmt.Sprintf("CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %s, MASTER_USER = 'jaunt', "+
		"MASTER_PASSWORD = '%s', MASTER_USE_GTID = no", primary.port, password), "START SLAVE")
	if err != nil {
		return err
	}
	return primary.awaitTrue("SELECT variable_value = 1 FROM information_schema.global_status WHERE variable_name = 'rpl_semi_sync_master_clients'")
}

// PauseReplay has a replica go on receiving commits, but show none of them until ResumeReplay.
func (s *Server) PauseReplay() error {
	if s.engine == MariaDB {
		return s.administer("STOP SLAVE SQL_THREAD")
	}
	if err := s.administer("SELECT pg_wal_replay_pause()"); err != nil {
		return err
	}
	return s.awaitTrue("SELECT pg_get_wal_replay_pause_state() = 'paused'")
}

func (s *Server) ResumeReplay() error {
	if s.engine == MariaDB {
		return s.administer("START SLAVE SQL_THREAD")
	}
	return s.administer("SELECT pg_wal_replay_resume()")
}

// Promote has a replica apply all that it has received, and then take writes, with no replica of its own.
func (s *Server) Promote() error {
	if s.engine == Postgres {
		if err := s.administer("SELECT pg_promote(wait => false)"); err != nil {
			return err
		}
		return s.awaitTrue("SELECT NOT pg_is_in_recovery()")
	}
	if err := s.administer("STOP SLAVE IO_THREAD", "START SLAVE SQL_THREAD"); err != nil {
		return err
	}
	status, err := s.namedRow("SHOW SLAVE STATUS")
	if err != nil {
		return err
	}
	// The position is never reached if the primary died in the middle of sending a transaction.
	return s.administer(fmt.Sprintf("SELECT MASTER_POS_WAIT('%s', %s, 20)", status["Master_Log_File"], status["Read_Master_Log_Pos"]),
		"STOP SLAVE", "RESET SLAVE ALL", "SET GLOBAL read_only = OFF")
}

// ResumeReadOnly is Resume for a former primary. It follows no other server, so what it shows grows old.
func (s *Server) ResumeReadOnly() error {
	if s.engine == MariaDB {
		s.line = append(s.line, "--read-only")
	} else if err := os.WriteFile(filepath.Join(s.dir, "data", "standby.signal"), nil, 0o666); err != nil {
		return err
	}
	return s.Resume()
}

func (s *Server) administer(statements ...string) error {
	for _, statement := range statements {
		if _, err := s.admin.Exec(statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

func (s *Server) awaitTrue(query string) error {
	return process.Poll(context.Background(), 20*time.Millisecond, func() (yes bool, err error) {
		err = s.admin.QueryRow(query).Scan(&yes)
		return yes, err
	})
}

func (s *Server) namedRow(query string) (map[string]string, error) {
	rows, err := s.admin.Query(query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	if err == nil && rows.Next() {
		err = rows.Scan(targets...)
	}
	if err != nil {
		return nil, err
	}
	row := map[string]string{}
	for i, name := range names {
		row[name] = values[i].String
	}
	return row, rows.Err()
}
