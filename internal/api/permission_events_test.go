package api_test

import "testing"

var eventsProbes = map[string][]probe{}

// addEvents gives the victim what the probes aim at.
func (v *victim) addEvents(*testing.T) {}
