package servers

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	galeraMembers = 3
	galeraOn      = "--wsrep-on=ON"
	galeraFounder = "--wsrep-new-cluster"
)

// startGalera leaves members that join again when they are resumed, as long as most of them stay up.
func (r *Replicated) startGalera() error {
	provider, err := find("libgalera_smm.so", "galera-4", "/usr/lib/galera", "/usr/lib*/galera-4")
	if err != nil {
		return err
	}
	if _, err := find("rsync", "rsync"); err != nil {
		return err
	}
	peers := make([]string, galeraMembers)
	for i := range peers {
		if peers[i], err = FreeAddress(); err != nil {
			return err
		}
	}
	for i, own := range peers {
		s, err := r.add(MariaDB, func(s *Server) error {
			increments, incrementsErr := FreeAddress()
			snapshots, snapshotsErr := FreeAddress()
			err := errors.Join(incrementsErr, snapshotsErr, s.makeMariaDB(false))
			if i > 0 {
				s.line = asJoiner(s.line)
			} else {
				s.line = append(s.line, galeraFounder)
			}
			s.line = append(s.line, galeraOn, "--binlog-format=ROW", "--innodb-autoinc-lock-mode=2", "--wsrep-provider="+provider,
				"--wsrep-cluster-name=jaunt-"+strings.TrimPrefix(peers[0], "127.0.0.1:"), "--wsrep-cluster-address=gcomm://"+strings.Join(peers, ","),
				fmt.Sprint("--wsrep-node-name=member-", i), "--wsrep-node-address="+own,
				"--wsrep-sst-method=rsync", "--wsrep-sst-receive-address="+snapshots,
				fmt.Sprintf("--wsrep-provider-options=gmcast.listen_addr=tcp://%s;ist.recv_addr=%s;ist.recv_bind=%[2]s;gcache.size=16M", own, increments))
			return err
		})
		if err != nil {
			return err
		}
		s.line = asJoiner(s.line)
		if err := r.AwaitSynced(); err != nil {
			return err
		}
	}
	return nil
}

// asJoiner also leaves out the making of users, which a joiner gets from the others.
func asJoiner(line []string) []string {
	return slices.DeleteFunc(line, func(part string) bool { return part == galeraFounder || strings.HasPrefix(part, "--init-file") })
}

// AwaitSynced waits until each of some running Galera members has caught up.
func (r Replicated) AwaitSynced() error {
	for _, s := range r {
		err := s.awaitTrue("SELECT variable_value = 'Synced' FROM information_schema.global_status WHERE variable_name = 'wsrep_local_state_comment'")
		if err != nil {
			return err
		}
	}
	return nil
}
