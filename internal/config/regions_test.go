package config

import (
	"slices"
	"strings"
	"testing"
)

func TestRegionSettings(t *testing.T) {
	const nats = " --nats nats://own.example"
	s, err := given{flags: "--region 16 --region-nats nats://a.example,tls://b.example" + nats}.load(t)
	if err != nil || s.Region != 16 || !slices.Equal(s.RegionNATS, []string{"nats://a.example", "tls://b.example"}) {
		t.Errorf("got %+v, %v", s.Regions, err)
	}
	for flags, cause := range map[string]string{
		"--region 0" + nats:                                 "from 1 to 16",
		"--region 17" + nats:                                "from 1 to 16",
		"--region eu" + nats:                                "from 1 to 16",
		"--region 1":                                        "needs --nats",
		"--region-nats nats://a.example":                    "needs --region",
		"--region-key hush-hush-hush-hush-hush":             "needs --region",
		"--region 1 --region-key hush" + nats:               "needs 20 or more",
		"--region 1 --region-nats hush.example:4222" + nats: "entry 1 is not a URL",
	} {
		_, err := given{flags: flags}.load(t)
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", flags, err, cause)
		}
	}
}
