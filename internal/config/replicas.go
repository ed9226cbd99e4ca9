package config

import (
	"errors"
	"strings"
)

type Replicas struct {
	// DatabaseReplicas is one URL with the hosts of all read replicas, or empty.
	DatabaseReplicas string
}

var replicaSettings = []setting{
	{name: "database-replicas", secret: true, help: "`URL` like that of --database, with the hosts of its read replicas",
		set: into(parseReplicas, func(s *Settings) *string { return &s.DatabaseReplicas })},
}

func parseReplicas(text string) (string, error) {
	if strings.EqualFold(text, "sqlite") {
		return "", errors.New("SQLite has no replicas")
	}
	return parseDatabase(text)
}
