package api_test

import (
	"fmt"
	"testing"
)

var shareProbes = map[string][]probe{
	"createShare": {{"POST /shares", `{"space": $SPACE}`, writesLinks}},
	"listShares":  {{"GET /shares?space=$SPACE", "", verdicts{403, may, may, 404, 404, 403, 403}}},
	"revokeShare": {{"DELETE /shares/$SHARE-$WHO", "", verdicts{403, may, may, 404, 404, 404, 404}}},
}

// addShares gives the victim a share for each caller, and returns the pairs that put their IDs into probes.
func (v *victim) addShares(t *testing.T) (ids []string) {
	for i, w := range append(v.walkers[:], v.admin) {
		v.admin.Call(t, "POST /shares", `{"space": "victim", "name": "secret-share"}`).Has(t, 201)
		ids = append(ids, "$SHARE-"+w.name, fmt.Sprint(i+1))
	}
	return ids
}
