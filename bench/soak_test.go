package main

import (
	"strings"
	"testing"
)

func TestASoakFailsOnGrowthAfterItsMiddle(t *testing.T) {
	for _, growing := range soakVitals {
		for name, c := range map[string]struct {
			margins [soakParts]float64
			flat    bool
		}{
			"settling": {[soakParts]float64{0, 5, 9, 9, 9.9}, true},
			"leaking":  {[soakParts]float64{0, 0.6, 1.2, 1.8, 2.4}, false},
		} {
			var v vitals
			for part := range v.samples {
				v.samples[part] = map[string][]float64{}
				for _, figure := range soakVitals {
					v.samples[part][figure.name] = []float64{50}
				}
				v.samples[part][growing.name][0] += c.margins[part] * growing.margin
			}
			if _, err := v.judge(1); (err == nil) != c.flat || err != nil && !strings.HasPrefix(err.Error(), growing.name) {
				t.Errorf("%s, %s: got %v", growing.name, name, err)
			}
		}
	}
}
