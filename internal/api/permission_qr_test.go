package api_test

var qrAndMissProbes = map[string][]probe{
	"getLinkQR":   {{"GET /links/link-$WHO/qr", "", readsLinks}},
	"listMisses":  {{"GET /misses", "", forbidden}, {"GET /misses?domain=held.example", "", readsLinks}},
	"clearMisses": {{"DELETE /misses", "", forbidden}, {"DELETE /misses?domain=missed.example", "", writesLinks}},
}
