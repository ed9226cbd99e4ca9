package api_test

import "testing"

const onePixel = `{"image": "R0lGODlhAQABAIAAAB9f0QAAACwAAAAAAQABAAACAkQBADs="}`

var profileProbes = map[string][]probe{
	"getPublicPage": {{"GET /spaces/$SPACE/page", "", readsLinks}},
	"setPageLinks":  {{"PUT /spaces/$SPACE/page/links", `{"links": []}`, writesLinks}},
	"setAvatar":     {{"PUT /spaces/$SPACE/page/avatar", onePixel, managesKeys}},
	"getAvatar":     {{"GET /spaces/$SPACE/page/avatar", "", readsLinks}},
	"removeAvatar":  {{"DELETE /spaces/$SPACE/page/avatar", "", managesKeys}},
}

func (v *victim) addProfile(t *testing.T) {
	v.admin.Call(t, "PUT /spaces/@victim/page/links", `{"links": [{"code": "link-viewer", "label": "secret-link"}]}`).Has(t, 200)
	v.admin.Call(t, "PUT /spaces/@victim/page/avatar", onePixel).Has(t, 200)
}
