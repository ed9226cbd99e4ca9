package servers

import "testing"

// OnPostgres is EachShared for a test that depends on no dialect, or on that one.
func OnPostgres(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	each(t, []Engine{Postgres}, func(t *testing.T, engine Engine) { test(t, newDatabase(t, engine)) })
}
