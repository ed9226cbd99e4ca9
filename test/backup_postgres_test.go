package test

import (
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
)

// copyPostgresDatabase returns the URL of a copy, as a restored dump would be.
func copyPostgresDatabase(t *testing.T, database string) string {
	t.Helper()
	address, err := url.Parse(database)
	check(t, err)
	name := address.Path[1:]
	address.Path = "/postgres"
	conn, err := pgx.Connect(t.Context(), address.String())
	check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name+"_older TEMPLATE "+name)
	check(t, err)
	address.Path = "/" + name + "_older"
	return address.String()
}
