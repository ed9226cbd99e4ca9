package api_test

var clickProbes = map[string][]probe{
	"getStats": {
		{"GET /stats?space=$SPACE&group_by=link", "", readsLinks}, {"GET /stats?code=link-$WHO", "", readsLinks},
	},
	"listClicks":   {{"GET /clicks?space=$SPACE", "", readsLinks}, {"GET /clicks?code=link-$WHO", "", readsLinks}},
	"exportClicks": {{"GET /clicks/export?space=$SPACE", "", readsLinks}, {"GET /clicks/export?code=link-$WHO", "", readsLinks}},
	"followClicks": {
		{"GET /clicks/live?seconds=0.001&space=$SPACE", "", readsLinks}, {"GET /clicks/live?seconds=0.001&code=link-$WHO", "", readsLinks},
	},
	"eraseClicks": {{"DELETE /links/link-$WHO/clicks", "", writesLinks}},
}
