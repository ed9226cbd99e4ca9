package api_test

// Job 1 is the victim's.
var smartLinkProbes = map[string][]probe{
	"explainLink":   {{"GET /links/link-$WHO/explain", "", readsLinks}},
	"explainDraft":  {{"POST /drafts/explain", `{"url": "example.com", "space": $SPACE}`, writesLinks}},
	"listRevisions": {{"GET /links/link-$WHO/history", "", readsLinks}},
	"restoreLink":   {{"POST /links/link-$WHO/restore", `{"revision": 1}`, writesLinks}},
	"startJob":      {{"POST /jobs", `{"space": $SPACE, "filter": {"tag": "none"}, "delete": true}`, writesLinks}},
	"listJobs":      {{"GET /jobs?space=$SPACE", "", readsLinks}},
	"getJob":        {{"GET /jobs/1", "", readsLinks}},
	"steerJob":      {{"PATCH /jobs/1", `{"state": "cancelled"}`, writesLinks}},
}
