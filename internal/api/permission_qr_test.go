package api_test

var qrAndMissProbes = map[string][]probe{
	"getLinkQR":   {{"GET /links/link-$WHO/qr", "", readsLinks}},
	"listMisses":  {{"GET /misses", "", forbidden}},
	"clearMisses": {{"DELETE /misses", "", forbidden}},
}
