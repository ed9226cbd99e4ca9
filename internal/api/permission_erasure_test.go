package api_test

var erasureProbes = map[string][]probe{
	"previewSpaceDeletion":   {{"GET /spaces/$SPACE/deletion", "", managesKeys}, {"GET /spaces/@victim/deletion", "", managesKeys}},
	"deleteSpace":            {{"DELETE /spaces/$SPACE", "", managesKeys}},
	"previewAccountDeletion": {{"GET /accounts/$OWNER/deletion", "", forbidden}},
	"deleteAccount":          {{"DELETE /accounts/$OWNER", "", forbidden}, {"DELETE /accounts/$VISITOR", "", forbidden}},
}
