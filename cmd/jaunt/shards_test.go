package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestShardsWritesPrivateScriptsAndOverwritesNone(t *testing.T) {
	folder := t.TempDir()
	args := []string{"shards", "--json", "--output", "sql", "--database", "mysql://jaunt:zero@spider/jaunt", "mysql://a:one@db1/jaunt", "mysql://b:t'wo@db2/jaunt"}
	const want = `{"shards":["sql/shard-1.sql","sql/shard-2.sql"],"spider":"sql/spider.sql"}` + "\n"
	if out, err := jaunt(t, folder, args...).Output(); err != nil || string(out) != want {
		t.Fatalf("got %q, %v", out, err)
	}
	for name, password := range map[string]string{"spider.sql": "'zero'", "shard-1.sql": "'one'", "shard-2.sql": "'t''wo'"} {
		path := filepath.Join(folder, "sql", name)
		script, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(script), "IDENTIFIED BY "+password) {
			t.Fatalf("%s lacks its user's password: %v", name, err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others may read %s: %v", name, err)
		}
	}
	if out, err := jaunt(t, folder, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), "name a new folder") {
		t.Errorf("a second run gave %q, %v", out, err)
	}
}
