package api_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// Each of the victim's things holds a mark that no request of the walk repeats.
var mark = regexp.MustCompile(`secret-([a-z]+)`)

type walker struct {
	name string
	*apitest.Server
	// knows lists the marks that it may read.
	knows string
}

type victim struct {
	ids     *strings.Replacer
	shares  *strings.Replacer
	walkers [len(verdicts{})]walker
	admin   walker
}

func newVictim(t *testing.T, s *apitest.Server) *victim {
	owner, colleague, stranger := s.NewUser(t, "owner"), s.NewUser(t, "colleague"), s.NewUser(t, "stranger")
	home := owner.Register(t, `{"handle": "victim", "description": "secret-space", "public": true}`)
	owner.SetMember(t, home, colleague.ID, "editor")
	stranger.Register(t, `{"handle": "next-door"}`)
	visitor := apitest.Made[apitest.Account](t, s, "/accounts", `{"username": "secret-account", "role": "visitor"}`)
	for _, subject := range []string{"known", "secret-identity"} {
		apitest.Made[apitest.Identity](t, s, fmt.Sprint("/accounts/", owner.ID, "/identities"), `{"provider": "p", "subject": %q}`, subject)
	}
	for _, name := range []string{"orders", "secret-sequence", "their.orders"} {
		s.Call(t, "POST /sequences", apitest.JSON(`{"name": %s}`, name)).Has(t, 201)
	}
	for _, namespace := range []string{"nicks", "secret-namespace", "their.nicks"} {
		s.Call(t, "POST /names/"+namespace, `{"name": "secret-name", "type": "t"}`).Has(t, 201)
	}
	v := &victim{admin: walker{name: "admin", Server: s}}
	v.walkers = [...]walker{
		{"viewer", owner.WithKey(t, `{"space": "victim", "role": "viewer"}`), "space link"},
		// An administrator's key needs no membership, so nothing but its own role holds this one back.
		{"editor", s.WithKey(t, `{"space": "victim", "role": "editor"}`), "space link"},
		{"colleague", colleague.Server, "space link"},
		{"neighbour", s.WithKey(t, `{"space": "next-door", "role": "owner"}`), ""},
		{"stranger", stranger.Server, ""},
		{"counter", s.WithKey(t, `{"sequences": ["their.*", "jaunt*"], "namespaces": ["their.*", "jaunt*"]}`), ""},
		{"directory", s.WithKey(t, `{"space_service": true}`), "space account identity"},
	}
	for _, w := range append(v.walkers[:], v.admin) {
		owner.Create(t, `{"url": %s, "code": %s, "space": "victim", "title": "secret-link"}`, site, "link-"+w.name)
	}
	runJob(t, owner.Server, `{"space": "victim", "filter": {"q": "secret-link"}, "delete": true, "dry_run": true}`)
	source := apitest.Start(t, "")
	v.ids = strings.NewReplacer(
		"$SOURCE_URL", source.URL, "$SOURCE_KEY", source.Key,
		"$SPACE", fmt.Sprint(home.ID), "$OWNER", fmt.Sprint(owner.ID), "$COLLEAGUE", fmt.Sprint(colleague.ID),
		"$STRANGER", fmt.Sprint(stranger.ID), "$VISITOR", fmt.Sprint(visitor.ID),
		"$KEY", fmt.Sprint(owner.MakeKey(t, `{"space": "victim", "name": "secret-key"}`).ID),
		"$PERSONAL_KEY", fmt.Sprint(owner.MakeKey(t, `{"kind": "account", "name": "secret-key"}`).ID))
	v.shares = strings.NewReplacer(v.addShares(t)...)
	v.addDomains(t)
	v.addBlocklist(t)
	v.addInvitations(t)
	v.addReview(t)
	v.addProfile(t)
	v.addQuotas(t)
	v.addEvents(t)
	return v
}

func (v *victim) send(t *testing.T, w walker, p probe) apitest.Answer {
	t.Helper()
	fill := func(text string) string { return strings.ReplaceAll(v.ids.Replace(text), "$WHO", w.name) }
	return w.Call(t, v.shares.Replace(fill(p.route)), fill(p.body))
}

// state is all that an administrator can read.
func (v *victim) state(t *testing.T) (all string) {
	for _, path := range strings.Fields(`/spaces /spaces/$SPACE/members /spaces/$SPACE/page /links?space=$SPACE /jobs?space=$SPACE /domains /keys /accounts
		/sequences /namespaces /shares?space=$SPACE
		/accounts/$OWNER/identities /accounts/$STRANGER/identities /accounts/$VISITOR/identities /names/nicks?id=1`) {
		answer := v.send(t, v.admin, probe{route: "GET " + path})
		answer.Has(t, 200)
		all += answer.Body + "\n"
	}
	return all + v.admin.Call(t, "POST /bulk/names/nicks/lookup", `{"names": ["claimed", "ensured"]}`).Body
}

// refuse sends the probe for each caller who must change nothing with it.
func (v *victim) refuse(t *testing.T, p probe) {
	v.send(t, walker{name: "viewer", Server: v.admin.As("")}, p).Refuses(t, 401, "missing_key")
	for i, w := range v.walkers {
		if p.want[i] == may {
			continue
		}
		answer := v.send(t, w, p)
		if answer.Status != p.want[i] {
			t.Errorf("for the %s, with %s, %v; want %d", w.name, p.body, answer, p.want[i])
		}
		for _, found := range mark.FindAllStringSubmatch(answer.Body, -1) {
			if !slices.Contains(strings.Fields(w.knows), found[1]) {
				t.Errorf("the %s learnt of %s: %v", w.name, found[0], answer)
			}
		}
	}
}

// allow sends the probe for each caller who may write with it, and for the administrator. That shows that it is valid.
func (v *victim) allow(t *testing.T, p probe) {
	for i, w := range append(v.walkers[:], v.admin) {
		if i < len(p.want) && p.want[i] != may {
			continue
		}
		if answer := v.send(t, w, p); answer.Status/100 != 2 || strings.Contains(answer.Body, `"error":{`) {
			t.Errorf("for the %s, with %s, %v; want success", w.name, p.body, answer)
		}
	}
}

func TestEveryRouteChecksItsCaller(t *testing.T) {
	t.Parallel()
	runDescribed(t, func(t *testing.T, s *apitest.Server) {
		doc, v := readDocument(t, s), newVictim(t, s)
		equal(t, "operations with probes", len(probes), len(doc.operations))
		before := v.state(t)
		for _, kind := range strings.Fields("space link key account identity sequence namespace name") {
			if !strings.Contains(before, "secret-"+kind+`"`) {
				t.Errorf("no answer shows the mark of the %s, so a leak of it would go unseen", kind)
			}
		}
		for _, op := range doc.operations {
			if len(probes[op.OperationID]) == 0 {
				t.Errorf("%s %s has no probe: say in probes who may call %s", op.method, op.path, op.OperationID)
			}
			for _, p := range probes[op.OperationID] {
				if doc.find(p.route) != op {
					t.Errorf("the probe %s does not reach %s", p.route, op.OperationID)
				}
				v.refuse(t, p)
			}
		}
		equal(t, "everything, after the refusals", v.state(t), before)
		for _, op := range doc.operations {
			for _, p := range probes[op.OperationID] {
				if status, refused := withoutRegions[op.OperationID]; refused {
					v.send(t, v.admin, p).Has(t, status)
				} else {
					v.allow(t, p)
				}
			}
		}
	})
}
