package api_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// Every webhook of the walk stays paused, so that nothing is called.
const pausedHook = `"url": "https://example.com/hooks", "events": ["link.*"], "paused": true`

var (
	managesWebhook = verdicts{403, 403, 403, 404, 404, 404, 404}
	hiddenWebhook  = verdicts{404, 404, 404, 404, 404, 404, 404}
	// Without a space, a call is about the key's own.
	overseesOwnSpace = verdicts{403, 403, 422, 200, 422, 403, 403}
)

var eventsProbes = map[string][]probe{
	"listAudit":   {{"GET /audit?space=$SPACE", "", managesKeys}, {"GET /audit", "", overseesOwnSpace}},
	"exportAudit": {{"GET /audit/export?space=victim", "", managesKeys}, {"GET /audit/export?format=jsonl", "", overseesOwnSpace}},
	"createWebhook": {
		{"POST /webhooks", `{"space": $SPACE, ` + pausedHook + `}`, managesKeys},
		{"POST /webhooks", `{"all_spaces": true, ` + pausedHook + `}`, forbidden},
	},
	"listWebhooks":   {{"GET /webhooks?space=$SPACE", "", managesKeys}, {"GET /webhooks", "", overseesOwnSpace}},
	"getWebhook":     webhookProbes("GET", "", ""),
	"editWebhook":    webhookProbes("PATCH", "", `{"description": "taken over"}`),
	"deleteWebhook":  webhookProbes("DELETE", "", ""),
	"listDeliveries": webhookProbes("GET", "/deliveries", ""),
	"testWebhook":    webhookProbes("POST", "/deliveries", ""),
	"replayDelivery": webhookProbes("POST", "/deliveries/1/replay", ""),

	"rotateWebhookSecret": webhookProbes("POST", "/secret", "{}"),
}

func webhookProbes(method, below, body string) []probe {
	return []probe{{method + " /webhooks/1" + below, body, managesWebhook}, {method + " /webhooks/2" + below, body, hiddenWebhook}}
}

// addEvents gives the victim the webhook 1, and the installation the webhook 2.
func (v *victim) addEvents(t *testing.T) {
	for i, scope := range []string{`"space": "victim"`, `"all_spaces": true`} {
		made := apitest.Made[webhookAnswer](t, v.admin.Server, "/webhooks", `{%s, %s, "description": "secret-webhook"}`, scope, pausedHook)
		equal(t, "the webhook's ID", made.ID, int64(i+1))
		v.admin.Call(t, "POST "+made.path()+"/deliveries", "").Has(t, 201)
	}
}
