package api_test

var transferProbes = map[string][]probe{
	"importLinks": {
		{"POST /imports?space=$SPACE", "https://example.com/imported", writesLinks},
		{"POST /imports?space=$SPACE&verify=true", "https://example.com/imported", verdicts{403, 200, 200, 404, 404, 403, 403}},
	},
	// Only an administrator may pull from a loopback address.
	"pullLinks": {{
		"POST /imports/live?space=$SPACE&dry_run=true", `{"product": "shlink", "url": "$SOURCE_URL", "key": "$SOURCE_KEY"}`,
		verdicts{403, 403, 403, 404, 404, 403, 403},
	}},
	"exportLinks": {{"GET /export?space=$SPACE", "", readsLinks}, {"GET /export?space=$SPACE&format=jsonl", "", readsLinks}},
}
