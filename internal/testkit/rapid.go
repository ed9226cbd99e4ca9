package testkit

import (
	"flag"
	"log"
	"os"
)

// SeedRapid makes property tests repeatable. The variables and rapid's own flags still override it.
func SeedRapid() {
	for _, setting := range []struct{ variable, flag, value string }{
		{"RAPID_SEED", "rapid.seed", "1"},
		{"RAPID_CHECKS", "rapid.checks", "5000"},
	} {
		if os.Getenv(setting.variable) == "" {
			if err := flag.Set(setting.flag, setting.value); err != nil {
				log.Fatal(err)
			}
		}
	}
}
