package api_test

import "testing"

var blocklistProbes = map[string][]probe{
	"addBlocklistEntry":    {{"POST /blocklist", `{"host": "$WHO.example"}`, forbidden}},
	"listBlocklistEntries": {{"GET /blocklist", "", forbidden}},
	"checkBlocklist":       {{"GET /blocklist/check?url=https://shunned.example", "", forbidden}},
	"getBlocklistStatus":   {{"GET /blocklist/status", "", forbidden}},
	"acceptBlocklistFeeds": {{"PUT /blocklist/accepted", "{}", forbidden}},
	"removeBlocklistEntry": {{"DELETE /blocklist/1", "", forbidden}},
}

// addBlocklist gives the victim what the probes aim at.
func (v *victim) addBlocklist(t *testing.T) {
	v.admin.Call(t, "POST /blocklist", `{"host": "shunned.example", "reason": "secret-reason"}`).Has(t, 201)
}
