package api_test

var transferProbes = map[string][]probe{
	"importLinks": {
		{"POST /imports?space=$SPACE", "https://example.com/imported", writesLinks},
		{"POST /imports?space=$SPACE&verify=true", "https://example.com/imported", verdicts{403, 200, 200, 404, 404, 403, 403}},
	},
	"pullLinks":   {{"POST /imports/live?space=$SPACE", `{"product": "shlink", "url": "", "key": "k"}`, verdicts{403, 422, 422, 404, 404, 403, 403}}},
	"exportLinks": {{"GET /export?space=$SPACE", "", readsLinks}, {"GET /export?space=$SPACE&format=jsonl", "", readsLinks}},
}
