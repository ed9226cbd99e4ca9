package merge_test

import (
	"database/sql"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/anonymous"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/share"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/webhook"
	"github.com/jaunt/jaunt/internal/yourlstoken"
)

// local has the tables that stay in their region, by the reason why.
var local = map[string]string{
	"worked out from replicated rows": "names sign_in_emails space_standings link_tags link_digests link_marks link_endings " +
		"webhook_counts blocklist_ledger quota_counting quota_counts reuse_claims",
	"about the region's own visitors": "link_counts link_ranks imported_counts journal_positions misses miss_logs",
	"kept by the gathering of clicks": "gather_marks early_counts click_erasures",
	"about the region's own leases":   "sequence_usage restore_floor",
	"the region's own history":        "audit_log link_revisions review_items review_ledger review_verdicts",
	"the region's own work": "title_lookups link_failures check_rounds link_jobs webhook_outbox webhook_deliveries receipts leases " +
		"certificate_files certificate_locks lanes changes published_lanes schema_versions",
	"the region's own housekeeping": "cold_links cold_rounds",
	"the merging itself":            "region_state region_peers region_records region_waiters region_grants region_parked",
}

func TestEveryTableIsReplicatedOrLocalByDesign(t *testing.T) {
	db := must(sql.Open("sqlite3", mergetest.Open(t, 1, "").Path))
	defer db.Close()
	var listed string
	check(t, db.QueryRow("SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'").Scan(&listed))
	accounted := merge.Tables()
	for _, tables := range local {
		accounted = append(accounted, strings.Fields(tables)...)
	}
	for table := range strings.FieldsSeq(listed) {
		if at := slices.Index(accounted, table); at >= 0 {
			accounted = slices.Delete(accounted, at, at+1)
		} else {
			t.Errorf("the table %s needs a kind, or a reason to stay in its region", table)
		}
	}
	if len(accounted) > 0 {
		t.Errorf("these are no tables, or are listed twice: %v", accounted)
	}
}

func TestKinds(t *testing.T) {
	inRegions(t, everyKindTravels, editsMergeFieldByField, attributesKeepTheirBytes, aFallbackLeavesALinkItsCodes)
}

// write is for the rows whose services need more of a server than these tests have.
func write(r *mergetest.Region, do func(*store.Tx)) {
	must(0, r.Store.WriteShares(ctx, func(tx share.Tx) error {
		do(tx.(*store.Tx))
		return nil
	}))
}

func proveDomain(r *mergetest.Region, at domain.Address, text string) {
	must(r.Domains.Claim(ctx, admin, at))
	must(r.Domains.Prove(ctx, admin, at, domain.ByApproval))
	must(r.Domains.Edit(ctx, admin, at, domain.Patch{
		Root: optional.Of(domain.Page{Title: text}), Apple: optional.Of(`{"note":"` + text + `"}`),
	}))
}

func newWebhook(id, spaceID int64, url string) webhook.Webhook {
	return webhook.Webhook{ID: id, SpaceID: spaceID, CreatedAt: stamp.Now(), UpdatedAt: stamp.Now(), Settings: webhook.Settings{
		URL: url, Events: webhook.Patterns{"link.*"}, Secret: []byte{0, 255}, Status: webhook.Active, Version: 1,
	}}
}

func everyKindTravels(w trio) {
	from, now := w.two, stamp.Now()
	ada := newAccount(from, "Ada")
	in := newSpace(from, "Atelier", ada)
	l := newLink(from, in, "née")
	editLink(from, "née", link.Fields{Tags: optional.Of([]string{"a"}), BehaviourFields: link.BehaviourFields{MaxClicks: optional.Of[int64](1)}})
	must(from.Links.Spend(ctx, l.ID))
	must(from.Accounts.Attach(ctx, admin, ada, account.Login{Provider: "idp", Subject: "a b"}))
	must(from.Keys.Create(ctx, admin, apikey.Draft{Name: "key", Kind: access.SpaceKey, Space: in, Role: access.Editor}))
	must(from.Names.Claim(ctx, admin, name.Draft{Namespace: "pets", Name: "Rex"}))
	must(from.Review.Decide(ctx, admin, review.Decision{Kind: review.BanAccount, AccountID: ada}))
	_, _, err := from.Blocklist.Add(ctx, admin, blocklist.Draft{Pattern: "evil", Action: blocklist.Block})
	check(w, err)
	proveDomain(from, domain.Address{Host: "go.example.com", Space: in}, "hello")
	check(w, from.Replica.SetHome(ctx, 999, true, 0))
	check(w, from.Erasure.DeleteAccount(ctx, admin, newAccount(from, "gone")))
	newAccount(w.three, "ada")

	hook := newWebhook(7, in.ID, "https://example.com/hook")
	avatar := profile.Avatar{SpaceID: in.ID, Version: "v", ContentType: "image/png", Image: []byte{0, 1, 255}}
	credentials := signin.Credentials{AccountID: ada, PasswordHash: "hash", Email: "ada@example.com", Generation: 3, UpdatedAt: now}
	session := signin.Session{Hash: "s", AccountID: ada, Generation: 3, Pending: true, Browser: "b", CreatedAt: now, ExpiresAt: now.Add(time.Hour)}
	write(from, func(tx *store.Tx) {
		tx.PutWebhook(hook)
		tx.PutAvatar(avatar)
		tx.PutProfile(profile.Profile{SpaceID: in.ID})
		tx.PutCredentials(credentials)
		tx.PutEmail(credentials.Email, ada)
		tx.PutSession(session)
		tx.PutTicket(signin.Ticket{Hash: "t", AccountID: ada, Mailed: true, CreatedAt: now, ExpiresAt: now})
		tx.PutShare(share.Share{Hash: "h", Name: "share", ID: 1, SpaceID: in.ID, Creator: ada, CreatedAt: now})
		tx.PutYourlsToken(yourlstoken.Token{Fingerprint: "f", Sealed: "x", ID: 1, AccountID: ada, OwnsKey: true, CreatedAt: now})
		tx.PutAnonymousHome(anonymous.Home{AccountID: ada, SpaceID: in.ID})
		tx.PutBareImport(ada)
		tx.PutQuotaOverride(quota.Override{Holder: quota.Space(in.ID), Version: 1})
		tx.PutSequenceFloor("jaunt.keys", 50_000)
	})

	w.one.News()
	w.hear(w.one, from)
	news := w.one.News()
	for _, kind := range []change.Kind{
		change.LinkMerged, change.SpaceMerged, change.AccountMerged, change.KeyMerged, change.NamespaceMerged, change.AccountBanned,
		change.DomainAdded, change.WebhookEdited, change.SequenceMoved, change.AccountDeleted, blocklist.Added, quota.Edited,
	} {
		if !slices.ContainsFunc(news, func(c change.Change) bool { return c.Kind == kind }) {
			w.Errorf("the caches have heard no %s", kind)
		}
	}
	for _, c := range news {
		if !c.Merged {
			w.Errorf("%s would be audited and sent to webhooks again", c.Kind)
		}
	}
	tables := w.agree()
	for _, table := range merge.Tables() {
		if len(tables[table]) == 0 {
			w.Errorf("no row of %s has travelled", table)
		}
	}
	// These do not pass through the text by which the tables were compared.
	write(w.one, func(tx *store.Tx) {
		gotHook, _ := tx.Webhook(hook.ID)
		gotSession, _ := tx.Session(session.Hash)
		if !reflect.DeepEqual(gotHook, hook) || gotSession != session || tx.EmailHolder(credentials.Email) != ada || tx.WebhookCount(in.ID) != 1 {
			w.Errorf("region 1 has %+v and %+v", gotHook, gotSession)
		}
	})
	if got, _, err := w.one.Store.Avatar(ctx, in.ID); err != nil || !reflect.DeepEqual(got, avatar) {
		w.Errorf("region 1 has the picture %+v, %v", got, err)
	}
	if got := linkAt(w.one, "née"); !got.Flags.Has(link.UsedUp) {
		w.Errorf("region 1 has the link %+v", got)
	}

	write(w.one, func(tx *store.Tx) { tx.RemoveSession(session.Hash) })
	w.later()
	session.Pending = false
	write(from, func(tx *store.Tx) { tx.PutSession(session) })
	if left := w.agree()["sessions"]; len(left) > 0 {
		w.Errorf("a later edit has undone a signing out: %v", left)
	}
}

func editsMergeFieldByField(w trio) {
	in := newSpace(w.one, "fields", account.FirstID)
	newLink(w.one, in, "fields")
	w.heal()
	editLink(w.two, "fields", link.Fields{Title: optional.Of("early"), Description: optional.Of("kept"), Paused: optional.Of(true)})
	must(w.two.Spaces.Edit(ctx, admin, in, space.Fields{Attributes: optional.Of(jsontext.Value(`{"a":1,"b":1}`)), AddFlags: []string{"bit20"}}))
	w.later()
	editLink(w.one, "fields", link.Fields{Title: optional.Of("late"), Archived: optional.Of(true)})
	must(w.one.Spaces.Edit(ctx, admin, in, space.Fields{Attributes: optional.Of(jsontext.Value(`{"b":2}`)), AddFlags: []string{"bit21"}}))
	w.agree()
	if l := linkAt(w.three, "fields"); l.Title != "late" || l.Details.Description != "kept" || l.Flags != link.Paused|link.Archived {
		w.Errorf("the link is %+v", l)
	}
	s := must(w.three.Spaces.Get(ctx, admin, in))
	w.equal("the space", string(s.Attributes)+strings.Join(s.Flags.Names(), " "), `{"a":1,"b":2}bit20 bit21`)
}

func attributesKeepTheirBytes(w trio) {
	const attributes = `{"z":1.50,"\u0061":"\u00e9","m!":{"y":1,"x":null},"n+":"<"}`
	made := must(w.two.Spaces.Register(ctx, admin, space.Draft{Fields: space.Fields{
		Handle: optional.Of("bytes"), Attributes: optional.Of(jsontext.Value(attributes)),
	}}))
	w.equal("what all regions have", w.agree().Find("spaces", "id", made.ID)["attributes"], string(made.Attributes))
}

func aFallbackLeavesALinkItsCodes(w trio) {
	in := access.SpaceRef{ID: space.FirstID}
	newLink(w.one, in, "both")
	w.later()
	loser := newLink(w.two, in, "both")
	w.hear(w.two, w.one)
	fallback := must(w.two.Store.LinksByID(ctx, []int64{loser.ID}))[loser.ID].Code
	editLink(w.two, fallback, link.Fields{Code: optional.Of("mine")})
	w.agree()
	if l := linkAt(w.three, fallback); !strings.HasPrefix(fallback, "both-") || l.Code != "mine" || !slices.Equal(l.Details.Aliases, []string{fallback}) {
		w.Errorf("%q leads to %+v", fallback, l)
	}
}
