// Package testkit helps tests find the optional data and programs that they need, and wait for a condition.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Missing skips the test with the message, or fails it when JAUNT_TEST_ALL=1 promises that nothing is missing.
func Missing(t testing.TB, message string) {
	t.Helper()
	if os.Getenv("JAUNT_TEST_ALL") == "1" {
		t.Fatal(message)
	}
	t.Skip(message)
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the working folder")
		}
		dir = filepath.Dir(dir)
	}
}

// PublicData reads a file of the public data set, which is kept outside the repository: in the folder that
// JAUNT_TEST_DATA names, or else beside the checkout.
func PublicData(t testing.TB, name string) []byte {
	t.Helper()
	dir := os.Getenv("JAUNT_TEST_DATA")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared", "data")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		Missing(t, "the public data file "+name+" is absent; set JAUNT_TEST_DATA to its folder")
	}
	return data
}
