package api_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// Without a space, an outsider's call is about the key's own, which an account key may lack.
var missesDomain = verdicts{403, 403, 403, 404, 422, 403, 403}

var domainProbes = map[string][]probe{
	"claimDomain": {{"POST /domains", `{"host": "new.example", "space": $SPACE}`, managesKeys}},
	"proveDomain": {
		{"PUT /domains/wanted.example/proof?space=$SPACE", `{"method": "approval"}`, managesKeys},
		{"PUT /domains/held.example/proof", `{"method": "dns"}`, missesDomain},
	},
	"listDomains": {{"GET /domains?space=$SPACE", "", readsLinks}, {"GET /domains", "", verdicts{200, 200, 422, 200, 422, 403, 403}}},
	"getDomain": {
		{"GET /domains/held.example", "", verdicts{200, 200, 200, 404, 422, 403, 403}},
		{"GET /domains/wanted.example?space=victim", "", readsLinks},
	},
	"editDomain": {
		{"PATCH /domains/held.example", `{"root": {"url": "example.org"}}`, missesDomain},
		{"PATCH /domains/held.example?space=$SPACE", `{"assetlinks": "[]"}`, managesKeys},
	},
	"removeDomain": {
		{"DELETE /domains/held.example", "", missesDomain},
		{"DELETE /domains/wanted.example?space=$SPACE", "", managesKeys},
	},
}

// addDomains gives the victim the domains that the probes aim at.
func (v *victim) addDomains(t *testing.T) {
	grant(t, v.admin.Server, "held.example", "victim")
	grant(t, v.admin.Server, "missed.example", "victim")
	v.admin.Call(t, "PATCH /domains/held.example", `{"root": {"title": "secret-link"}}`).Has(t, 200)
	apitest.Made[domainAnswer](t, v.admin.Server, "/domains", `{"host": "wanted.example", "space": "victim"}`)
}
