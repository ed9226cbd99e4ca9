package api_test

import "testing"

var quotasProbes = map[string][]probe{}

// addQuotas gives the victim what the probes aim at.
func (v *victim) addQuotas(*testing.T) {}
