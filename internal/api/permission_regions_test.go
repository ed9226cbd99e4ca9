package api_test

// withoutRegions has the refusals that even an administrator gets from a server without regions. TestRegions and
// TestConflicts show these operations at work.
var withoutRegions = map[string]int{"retireRegion": 409, "acceptClocks": 409, "checkRegions": 409, "setHome": 409, "dismissConflict": 404}

var regionProbes = map[string][]probe{
	"listRegions":    {{"GET /regions", "", forbidden}},
	"retireRegion":   {{"DELETE /regions/2", "", forbidden}},
	"listParked":     {{"GET /regions/parked", "", forbidden}},
	"acceptClocks":   {{"POST /regions/accept-clocks", "", forbidden}},
	"checkRegions":   {{"POST /regions/check", "", forbidden}},
	"checkIntegrity": {{"POST /check", "", forbidden}},
	"getHome":        {{"GET /namespaces/nicks/home", "", forbidden}, {"GET /namespaces/jaunt.codes/home", "", forbidden}},
	"setHome":        {{"PUT /namespaces/their.nicks/home", `{"region": 1}`, forbidden}},
	"listConflicts": {
		{"GET /conflicts?space=$SPACE", "", readsLinks},
		{"GET /conflicts?account=$OWNER", "", forbidden},
		{"GET /conflicts", "", verdicts{200, 200, 200, 200, 200, 403, 403}},
	},
	"dismissConflict": {{"POST /conflicts/1/dismiss", "", verdicts{404, 404, 404, 404, 404, 404, 404}}},
}
