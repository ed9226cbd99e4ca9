package api_test

var linkAidProbes = map[string][]probe{
	"checkCode":     {{"GET /availability?space=$SPACE&code=free", "", verdicts{403, 200, 200, 404, 404, 403, 403}}},
	"listTags":      {{"GET /tags?space=$SPACE", "", readsLinks}},
	"getSparklines": {{"GET /sparklines?space=$SPACE", "", readsLinks}},
}
