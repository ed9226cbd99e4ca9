// Package api is the HTTP API. It only translates: rules and permissions live in the services.
package api

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/anonymous"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/audit"
	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/campaign"
	"github.com/jaunt/jaunt/internal/conflict"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/door"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/miss"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/provisional"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/records"
	"github.com/jaunt/jaunt/internal/regional"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/share"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/transfer"
	"github.com/jaunt/jaunt/internal/webhook"
	"github.com/jaunt/jaunt/internal/yourlstoken"
)

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

type Services struct {
	Keys      *apikey.Service
	Accounts  *account.Service
	Sequences *sequence.Service
	Names     *name.Service
	Spaces    *space.Service
	Profiles  *profile.Service
	Erasure   *erasure.Service
	Links     *link.Service
	Jobs      *link.Jobs
	Stats     *stats.Service
	Shares    *share.Service
	Domains   *domain.Service
	Misses    *miss.Service
	Blocklist *blocklist.Service
	Review    *review.Service
	Quotas    *quota.Service
	Audit     *audit.Service
	Webhooks  *webhook.Service
	SignIn    *signin.Service
	Campaigns *campaign.Service
	Records   *records.Service
	Conflicts *conflict.Service
	Regions   *regional.Service
	Backups   *backup.Live
	Integrity *integrity.Service
	// Provisional is nil without regions.
	Provisional *provisional.Judge
	// Door lets calls in, and Trust finds the address that they came from.
	Door  *door.Door
	Trust *proxy.Trust
	// YourlsTokens stand for keys at /yourls-api.php.
	YourlsTokens *yourlstoken.Service
	// Anonymous is nil unless links may be made without a key.
	Anonymous *anonymous.Service
	Transfer  *transfer.Service
	// Spool keeps uploaded files.
	Spool *spool.Folder
	// BodyBytes bounds the large request bodies that are in memory at once.
	BodyBytes int64
	// Status reports on this process.
	Status func() Status
	// Observer follows the requests that the strict reader answers.
	Observer *observe.Observer
}

// API serves the paths below Prefix.
type API struct {
	Services
	log        *slog.Logger
	huma       huma.API
	operations *http.ServeMux
	// listed holds the operations in the order of the reference.
	listed []*huma.Operation
	// uploads holds the method and path of each operation that reads its body itself.
	uploads []string
	outages rarely.Gate
	bodies  *bodyRoom
	origins *http.CrossOriginProtection
}

// call is an authenticated request.
type call struct {
	context.Context
	caller access.Caller
	query  url.Values
	body   []byte
	upload spool.Upload
	// language is that of any letter that the call sends.
	language locale.Language
	// freeBody gives the room of a large body back.
	freeBody func()
	// status replaces the operation's usual one, if a handler sets it.
	status int
}

type callKey struct{}

func (c *call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

var (
	jsonFormat = huma.Format{
		// An error may quote bytes that are not UTF-8.
		Marshal:   func(w io.Writer, v any) error { return json.MarshalWrite(w, v, jsontext.AllowInvalidUTF8(true)) },
		Unmarshal: func(data []byte, v any) error { return json.Unmarshal(data, v) },
	}
	formats = map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat}
)

// New returns the API of a server whose public address is baseURL.
func New(services Services, baseURL, version string, log *slog.Logger) *API {
	a := &API{Services: services, log: log, operations: http.NewServeMux(), bodies: newBodyRoom(services.BodyBytes)}
	a.origins = proxy.SameOrigin(baseURL)
	a.huma = humago.NewWithPrefix(a.operations, Prefix, huma.Config{
		OpenAPI: describe(baseURL, version), DefaultFormat: "application/json", RejectUnknownQueryParameters: true,
		Formats: formats,
	})
	a.routeLinks()
	a.routeLinkAids()
	a.routeHistory()
	a.routeExplain()
	a.routeQR()
	a.routeJobs()
	a.routeCampaigns()
	a.routeStats()
	a.routeShares()
	a.routeMisses()
	a.routeDomains()
	a.routeSpaces()
	a.routeMembers()
	a.routeProfiles()
	a.routeKeys()
	a.routeYourlsTokens()
	a.routeAccounts()
	a.routeIdentities()
	a.routeSignIn()
	a.routeErasure()
	a.routeSequences()
	a.routeNames()
	a.routeRecords()
	a.routeWebhooks()
	a.routeAudit()
	a.routeTransfer()
	a.routeQuotas()
	a.routeBlocklist()
	a.routeReview()
	a.routeRegions()
	a.routeHomes()
	a.routeConflicts()
	a.routeStatus()
	a.routeBackups()
	a.routeCheck()
	a.operations.HandleFunc("/", a.noSuchOperation)
	return a
}

// ServeHTTP lets no request reach an operation without a valid key or session.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	proof := proofOf(r)
	// A browser adds the cookie by itself, also to a request that another site makes it send.
	if proof.Authorization == "" && a.origins.Check(r) != nil {
		proof.Cookie = ""
	}
	a.serve(w, r, a.enter(r.Context(), a.Trust.AddressOf(r), proof, r.URL.Path == ownQuotasPath))
}

func (a *API) serve(w http.ResponseWriter, r *http.Request, e entry) {
	e.announce(w)
	w.Header()["Cache-Control"] = noStore
	w.Header()["X-Content-Type-Options"] = noSniff
	if a.isAnonymous(r, &e) {
		a.createAnonymously(w, r)
		return
	}
	c, err := a.open(r, &e)
	if c != nil {
		defer c.freeBody()
	}
	if err != nil {
		a.problem(r.Context(), err).write(w)
		return
	}
	a.operations.ServeHTTP(w, r.WithContext(c))
}

var noStore, noSniff = []string{"no-store"}, []string{"nosniff"}

func (a *API) open(r *http.Request, e *entry) (c *call, err error) {
	if e.refusal != nil {
		return nil, e.refusal
	}
	c = &call{Context: r.Context(), caller: e.caller, language: locale.Of(r), freeBody: func() {}}
	if c.query, err = parseQuery(r.URL.RawQuery); err != nil {
		return nil, err
	}
	if r.Method == http.MethodPost && slices.Contains(a.uploads, "POST "+r.URL.Path) {
		// Repeating an upload adds nothing twice, so it needs no receipt.
		c.upload = spool.Upload{Body: r.Body, Size: r.ContentLength}
		return c, nil
	}
	if err = a.bodies.read(r, c); err != nil {
		return c, err
	}
	if keys := r.Header["Idempotency-Key"]; len(keys) > 0 && r.Method == http.MethodPost {
		c.Context, err = receipt.With(c.Context, e.secret, keys[0], r.URL.RequestURI(), c.body)
	}
	return c, err
}

// parseQuery refuses what would otherwise be dropped in silence, and so widen a filter.
func parseQuery(raw string) (url.Values, error) {
	if raw == "" {
		return nil, nil
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, fault.New(fault.Unreadable, "unreadable_query", "the query cannot be read: "+err.Error())
	}
	for parameter, values := range query {
		if len(values) > 1 {
			return nil, fault.New(fault.Invalid, "repeated_parameter", fmt.Sprintf("the parameter %q is given more than once", parameter))
		}
	}
	return query, nil
}

// ifGiven tells a parameter that is empty or 0 from one that is absent.
func ifGiven[T any](c *call, parameter string, value T) optional.Value[T] {
	return optional.Value[T]{Given: c.query.Has(parameter), Value: value}
}

func (a *API) noSuchOperation(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		other := *r
		other.Method = method
		if _, pattern := a.operations.Handler(&other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		NotFound(w, r)
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this path takes only "+strings.Join(allowed, ", ")).write(w)
}
