package api_test

import "testing"

var signInProbes = map[string][]probe{
	"createInvitation": {
		{"POST /invitations", `{"space": $SPACE, "role": "viewer"}`, managesKeys},
		{"POST /invitations", `{}`, verdicts{403, 403, 403, may, 403, 403, 403}},
	},
	"listInvitations": {
		{"GET /invitations?space=$SPACE", "", managesKeys}, {"GET /invitations", "", verdicts{403, 403, 422, 200, 422, 403, 403}},
	},
	"withdrawInvitation": {
		{"DELETE /invitations/1", "", verdicts{403, 403, 403, 404, 404, 404, 404}},
		{"DELETE /invitations/2", "", verdicts{404, 404, 404, 404, 404, 404, 404}},
	},
	"createReset": {{"POST /accounts/$OWNER/resets", `{}`, forbidden}, {"POST /accounts/$COLLEAGUE/resets", `{}`, forbidden}},
	"getSignIn":   {{"GET /accounts/$OWNER/sign-in", "", forbidden}},
	"endSessions": {{"DELETE /accounts/$OWNER/sessions", "", forbidden}},
}

// addInvitations gives the victim the invitation 1, and the installation the invitation 2.
func (v *victim) addInvitations(t *testing.T) {
	for _, body := range []string{`{"space": "victim", "email": "secret-guest@example.com"}`, `{}`} {
		v.admin.Call(t, "POST /invitations", body).Has(t, 201)
	}
}
