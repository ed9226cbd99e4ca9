package api_test

import "maps"

// may stands for a write that is allowed. Those run after the check that the refused ones changed nothing.
const may = -1

// verdicts are the statuses for each of the walk's callers, in the order of walkers.
type verdicts [7]int

var (
	//                        viewer, editor, colleague, neighbour, stranger, counter, directory
	readsLinks     = verdicts{200, 200, 200, 404, 404, 403, 403}
	writesLinks    = verdicts{403, may, may, 404, 404, 403, 403}
	readsSpace     = verdicts{200, 200, 200, 404, 404, 404, 200}
	managesSpace   = verdicts{403, 403, 403, 404, 404, 404, 403}
	managesKeys    = verdicts{403, 403, 403, 404, 404, 403, 403}
	readsAccounts  = verdicts{403, 403, 403, 403, 403, 403, 200}
	writesVisitors = verdicts{403, 403, 403, 403, 403, 403, may}
	forbidden      = verdicts{403, 403, 403, 403, 403, 403, 403}
	// narrowed gives everyone an answer, which must hold only what is theirs to know.
	narrowed = verdicts{200, 200, 200, 200, 200, 200, 200}
)

// probe is a valid request aimed at the victim. $WHO is the caller's name, and the other words with a $ are IDs.
type probe struct {
	route, body string
	want        verdicts
}

// probes must have an entry for every operation of the OpenAPI document.
var probes = merged(basicProbes, yourlsProbes, signInProbes, smartLinkProbes, linkAidProbes, clickProbes, domainProbes, qrAndMissProbes,
	transferProbes, recordAndCampaignProbes,
	blocklistProbes, reviewProbes, erasureProbes, profileProbes, shareProbes, quotasProbes, eventsProbes, regionProbes)

func merged(parts ...map[string][]probe) map[string][]probe {
	all := map[string][]probe{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

var basicProbes = map[string][]probe{
	"createLink": {
		{"POST /links", `{"url": "example.com", "space": $SPACE}`, writesLinks},
		{"POST /links", `{"url": "example.com", "space": "victim", "reuse": false}`, writesLinks},
	},
	"createLinks": {{"POST /bulk/links", `{"links": [{"url": "example.com", "space": $SPACE}]}`, verdicts{200, may, may, 200, 200, 200, 200}}},
	"listLinks": {
		{"GET /links?space=$SPACE", "", readsLinks},
		{"GET /links?space=victim&q=example", "", readsLinks},
		{"GET /links", "", verdicts{200, 200, 422, 200, 422, 403, 403}},
	},
	"getLink":    {{"GET /links/link-$WHO", "", readsLinks}},
	"editLink":   {{"PATCH /links/link-$WHO", `{"url": "example.org"}`, writesLinks}},
	"deleteLink": {{"DELETE /links/link-$WHO", "", writesLinks}},

	"registerSpace": {
		{"POST /spaces", `{"handle": "gift-$WHO", "owner": $OWNER}`, writesVisitors},
		{"POST /spaces", `{"handle": "own-$WHO"}`, verdicts{403, 403, may, 403, may, 403, may}},
		{"POST /spaces", `{"handle": "proud-$WHO", "flags": ["avatar_verified"]}`, forbidden},
	},
	"listSpaces": {
		{"GET /spaces", "", narrowed}, {"GET /spaces?handle=victim", "", narrowed},
		{"GET /spaces?account=$OWNER", "", narrowed}, {"GET /spaces?username=owner", "", narrowed},
	},
	"getSpace": {{"GET /spaces/$SPACE", "", readsSpace}, {"GET /spaces/@victim", "", readsSpace}},
	"lookUpSpaces": {
		{"POST /bulk/spaces/lookup", `{"ids": [$SPACE]}`, narrowed}, {"POST /bulk/spaces/lookup", `{"handles": ["victim"]}`, narrowed},
		{"POST /bulk/spaces/lookup", `{"accounts": [$OWNER]}`, narrowed}, {"POST /bulk/spaces/lookup", `{"usernames": ["owner"]}`, narrowed},
	},
	"editSpace": {
		{"PATCH /spaces/$SPACE", `{"name": "taken over"}`, managesSpace},
		{"PATCH /spaces/@victim", `{}`, managesSpace},
	},
	"listMembers": {{"GET /spaces/$SPACE/members", "", readsSpace}},
	"getMember":   {{"GET /spaces/$SPACE/members/$OWNER", "", readsSpace}},
	"setMember": {
		{"PUT /spaces/$SPACE/members/$COLLEAGUE", `{"role": "owner"}`, managesSpace},
		{"PUT /spaces/@victim/members/$STRANGER", `{"role": "owner"}`, managesSpace},
	},
	"removeMember": {{"DELETE /spaces/$SPACE/members/$OWNER", "", managesSpace}},

	"createKey": {
		{"POST /keys", `{"space": $SPACE, "role": "viewer"}`, managesKeys},
		{"POST /keys", `{"kind": "account", "account": $OWNER}`, forbidden},
		{"POST /keys", `{"kind": "account"}`, verdicts{403, 403, may, 403, may, 403, 403}},
		{"POST /keys", `{"kind": "account", "space": $SPACE}`, verdicts{403, 403, may, 403, 404, 403, 403}},
		{"POST /keys", `{"sequences": ["orders"]}`, forbidden},
		{"POST /keys", `{"space_service": true}`, forbidden},
	},
	"listKeys":      {{"GET /keys?space=$SPACE", "", managesKeys}, {"GET /keys", "", verdicts{403, 403, 200, 200, 200, 403, 403}}},
	"getCurrentKey": {{"GET /keys/current", "", narrowed}},
	"revokeKey": {
		{"DELETE /keys/$KEY", "", verdicts{403, 403, 403, 404, 404, 404, 404}},
		{"DELETE /keys/$PERSONAL_KEY", "", verdicts{404, 404, 404, 404, 404, 404, 404}},
	},

	"createAccount": {{"POST /accounts", `{}`, writesVisitors}, {"POST /accounts", `{"role": "member"}`, forbidden}},
	"listAccounts":  {{"GET /accounts", "", readsAccounts}, {"GET /accounts?username=owner", "", readsAccounts}},
	"getAccount":    {{"GET /accounts/$OWNER", "", readsAccounts}, {"GET /accounts/$VISITOR", "", readsAccounts}},
	"editAccount": {
		{"PATCH /accounts/$OWNER", `{"username": "Owner"}`, forbidden},
		{"PATCH /accounts/10000", `{"username": "root"}`, forbidden},
		{"PATCH /accounts/$STRANGER", `{"role": "administrator"}`, forbidden},
		{"PATCH /accounts/$VISITOR", `{"role": "member"}`, forbidden},
	},
	"ensureIdentity": {
		{"PUT /identities", `{"provider": "p", "subject": "known"}`, readsAccounts},
		{"PUT /identities", `{"provider": "p", "subject": "new-$WHO"}`, writesVisitors},
	},
	"getIdentity": {{"GET /identities?provider=p&subject=known", "", readsAccounts}},
	"attachIdentity": {
		{"POST /accounts/$OWNER/identities", `{"provider": "p", "subject": "a-$WHO"}`, forbidden},
		{"POST /accounts/$STRANGER/identities", `{"provider": "p", "subject": "b-$WHO"}`, forbidden},
		{"POST /accounts/$VISITOR/identities", `{"provider": "p", "subject": "c-$WHO"}`, writesVisitors},
	},
	"listIdentities": {{"GET /accounts/$OWNER/identities", "", readsAccounts}},
	"detachIdentity": {{"DELETE /accounts/$OWNER/identities?provider=p&subject=known", "", forbidden}},

	"createSequence": {{"POST /sequences", `{"name": "invoices"}`, forbidden}},
	"nextIDs":        {{"POST /sequences/orders/next", "", forbidden}},
	"listSequences":  {{"GET /sequences", "", verdicts{403, 403, 403, 403, 403, 200, 403}}},
	"getSequence":    {{"GET /sequences/orders", "", forbidden}},

	"createNamespace": {{"POST /namespaces", `{"name": "tags"}`, forbidden}},
	"listNamespaces":  {{"GET /namespaces", "", verdicts{403, 403, 403, 403, 403, 200, 403}}},
	"claimName":       {{"POST /names/nicks", `{"name": "claimed"}`, forbidden}, {"POST /names/unmade", `{"name": "a"}`, forbidden}},
	"ensureName":      {{"PUT /names/nicks", `{"name": "ensured"}`, forbidden}},
	"getName":         {{"GET /names/nicks?id=1", "", forbidden}, {"GET /names/jaunt.handles?id=$SPACE", "", forbidden}},
	"lookUpNames": {
		{"POST /bulk/names/nicks/lookup", `{"ids": [1]}`, forbidden},
		{"POST /bulk/names/nicks/lookup", `{"names": ["claimed"]}`, forbidden},
		{"POST /bulk/names/jaunt.usernames/lookup", `{"ids": [$VISITOR]}`, forbidden},
	},
	"renameName":  {{"PATCH /names/nicks?id=1", `{"name": "renamed"}`, forbidden}},
	"releaseName": {{"DELETE /names/nicks?id=1", "", forbidden}},

	"getStatus": {{"GET /status", "", forbidden}},
}
