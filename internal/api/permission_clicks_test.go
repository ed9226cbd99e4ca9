package api_test

var clickProbes = map[string][]probe{
	"getStats": {{"GET /stats?space=$SPACE", "", readsLinks}, {"GET /stats?code=link-$WHO", "", readsLinks}},
}
