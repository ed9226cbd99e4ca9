package api_test

var recordAndCampaignProbes = map[string][]probe{
	"getSnapshot":   {{"GET /snapshot", "", verdicts{403, 403, 403, 403, 403, 403, 403}}},
	"exportRecords": {{"GET /records", "", verdicts{403, 403, 403, 403, 403, 403, 403}}},
	"importRecords": {{"POST /records", `{"kind": "account", "id": 42}`, verdicts{403, 403, 403, 403, 403, 403, 403}}},
	"previewSheet":  {{"POST /campaigns/preview?space=$SPACE", "url\nhttps://example.com/$WHO\n", writesLinks}},
	// Without a form the links go to the key's own space. TestCampaignForm names another.
	"runCampaign": {{"POST /campaigns", "url\nhttps://example.com/$WHO\n", verdicts{403, may, 422, may, 422, 403, 403}}},
}
