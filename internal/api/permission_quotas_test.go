package api_test

import "testing"

var quotasProbes = map[string][]probe{
	"getOwnQuotas":      {{"GET /quotas", "", narrowed}},
	"getSpaceQuotas":    {{"GET /spaces/$SPACE/quotas", "", readsLinks}, {"GET /spaces/@victim/quotas", "", readsLinks}},
	"editSpaceQuotas":   {{"PATCH /spaces/$SPACE/quotas", `{"domains": 50}`, forbidden}},
	"getAccountQuotas":  {{"GET /accounts/$OWNER/quotas", "", readsAccounts}},
	"editAccountQuotas": {{"PATCH /accounts/$COLLEAGUE/quotas", `{"domains": -1}`, forbidden}},
}

// addQuotas gives the victim what the probes aim at.
func (v *victim) addQuotas(t *testing.T) {
	v.send(t, v.admin, probe{route: "PATCH /spaces/$SPACE/quotas", body: `{"domains": 40}`}).Has(t, 200)
}
