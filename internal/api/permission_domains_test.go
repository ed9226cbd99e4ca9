package api_test

import "testing"

var domainProbes = map[string][]probe{}

// addDomains gives the victim the domains that the probes aim at.
func (v *victim) addDomains(*testing.T) {}
