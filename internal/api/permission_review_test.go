package api_test

import "testing"

var reviewProbes = map[string][]probe{
	"listReviewItems": {{"GET /review/items?status=all", "", forbidden}, {"GET /review/items?url=link-$WHO", "", forbidden}},
	"getReviewItem":   {{"GET /review/items/1", "", forbidden}},
	"giveVerdict":     {{"POST /review/verdicts", `{"verdict": "warn", "url": "link-$WHO"}`, forbidden}},
	"listVerdicts":    {{"GET /review/verdicts", "", forbidden}},
	"undoVerdict":     {{"DELETE /review/verdicts/1", "", forbidden}},
}

// addReview gives the victim the verdict 1.
func (v *victim) addReview(t *testing.T) {
	v.admin.Call(t, "POST /review/verdicts", `{"verdict": "warn", "url": "link-stranger", "note": "secret-note"}`).Has(t, 201)
}
