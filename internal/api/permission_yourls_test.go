package api_test

var yourlsProbes = map[string][]probe{
	"addYourlsToken":    {{"POST /yourls-tokens", `{"token": "0123456789", "space": $SPACE}`, forbidden}},
	"listYourlsTokens":  {{"GET /yourls-tokens", "", forbidden}},
	"removeYourlsToken": {{"DELETE /yourls-tokens/1", "", forbidden}},
}
