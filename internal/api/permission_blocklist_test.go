package api_test

import "testing"

var blocklistProbes = map[string][]probe{}

// addBlocklist gives the victim what the probes aim at.
func (v *victim) addBlocklist(*testing.T) {}
