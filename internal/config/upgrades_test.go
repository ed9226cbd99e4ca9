package config

import (
	"strings"
	"testing"
	"time"
)

func TestUpgradeCopy(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 7 * day, "30d": 30 * day, "forever": 0, "none": NoUpgradeCopy} {
		if got, err := (given{variables: "JAUNT_UPGRADE_COPY=" + text}).load(t); err != nil || got.UpgradeCopy != want {
			t.Errorf("%q gave %v and %v", text, got.UpgradeCopy, err)
		}
	}
	for _, text := range []string{"never", "0", "6m", "false"} {
		if _, err := (given{flags: "--upgrade-copy " + text}).load(t); err == nil || !strings.Contains(err.Error(), "--upgrade-copy") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
