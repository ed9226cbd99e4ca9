package client

import (
	"context"
	"net/http"
	"time"
)

// DomainStatus says whether links can be made on a domain.
type DomainStatus string

// The statuses of a domain. A taken one is a claim on a host that went to another.
const (
	DomainPending DomainStatus = "pending"
	DomainActive  DomainStatus = "active"
	DomainTaken   DomainStatus = "taken"
)

// Domain is a host that links live on, or a space's claim on one.
type Domain struct {
	Host string `json:"host"`
	// Space is 0 for a domain that is everyone's.
	Space   int64        `json:"space,omitempty"`
	Default bool         `json:"default"`
	Status  DomainStatus `json:"status"`
	// Record proves the claim. It is nil once the domain is active.
	Record *DNSRecord `json:"record"`
	// Proof is "dns", "approval" or empty.
	Proof string `json:"proof,omitempty"`
	// Root, NotFound and Expired are nil for the server's own pages.
	Root     *DomainPage `json:"root"`
	NotFound *DomainPage `json:"not_found"`
	Expired  *DomainPage `json:"expired"`
	// Files names the association files under /.well-known/.
	Files []string `json:"files"`
	// Certificate is nil unless the domain is active and the server speaks HTTPS itself.
	Certificate *Certificate `json:"certificate"`
	CreatedAt   *time.Time   `json:"created_at"`
	ProvedAt    *time.Time   `json:"proved_at"`
}

// DNSRecord is what a domain's owner must publish.
type DNSRecord struct {
	Type  string `json:"type"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

// DomainPage is a redirect to URL, or else a title and a text, which are shown as plain text.
type DomainPage struct {
	URL   string `json:"url,omitempty"`
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
}

// Certificate is how a domain stands with HTTPS.
type Certificate struct {
	// Status is pending, valid, failed, expired, or none if the server will get none.
	Status string `json:"status"`
	// Own says that it is the operator's.
	Own       bool       `json:"own"`
	ExpiresAt *time.Time `json:"expires_at"`
	// Error is why the last order or renewal failed.
	Error string `json:"error,omitempty"`
}

// DomainRef names a domain or a claim.
type DomainRef struct {
	Host string `json:"host"`
	// Space may be left out. Then it is the domain's holder if the key may see that, and otherwise the key's own space.
	Space SpaceRef `json:"space,omitzero"`
}

// DomainPatch changes the fields that are set, and clears those that are [Null].
type DomainPatch struct {
	Root     Optional[DomainPage] `json:"root,omitzero"`
	NotFound Optional[DomainPage] `json:"not_found,omitzero"`
	Expired  Optional[DomainPage] `json:"expired,omitzero"`
	// AppleAppSiteAssociation and AssetLinks are the JSON texts of those files, which are served byte for byte.
	AppleAppSiteAssociation Optional[string] `json:"apple_app_site_association,omitzero"`
	AssetLinks              Optional[string] `json:"assetlinks,omitzero"`
}

// DomainQuery selects domains.
type DomainQuery struct {
	// Space is the key's own if it is left out, or for an administrator every space.
	Space SpaceRef
}

// ClaimDomain makes a pending claim, whose Record says how to prove it.
func (c *Client) ClaimDomain(ctx context.Context, ref DomainRef) (claim Domain, err error) {
	if ref.Space, err = c.plainRef(ctx, ref.Space); err != nil {
		return Domain{}, err
	}
	return fetch[Domain](ctx, c, create("/domains", ref))
}

// ProveDomain has the server look the claim's record up. If that is not there, it is a [*Problem] with the code
// proof_not_found.
func (c *Client) ProveDomain(ctx context.Context, ref DomainRef) (Domain, error) {
	return fetch[Domain](ctx, c, c.aboutDomain(ctx, ref, http.MethodPut, "/proof", map[string]string{"method": "dns"}))
}

// ApproveDomain accepts a claim without a record. It is for administrators.
func (c *Client) ApproveDomain(ctx context.Context, ref DomainRef) (Domain, error) {
	return fetch[Domain](ctx, c, c.aboutDomain(ctx, ref, http.MethodPut, "/proof", map[string]string{"method": "approval"}))
}

// Domain returns one domain or claim.
func (c *Client) Domain(ctx context.Context, ref DomainRef) (Domain, error) {
	return fetch[Domain](ctx, c, c.aboutDomain(ctx, ref, http.MethodGet, "", nil))
}

// Domains lists domains and claims by host, with the domains that are everyone's.
func (c *Client) Domains(q DomainQuery) List[Domain] {
	return listInSpace[Domain](c, "/domains", q.Space, nil)
}

// UpdateDomain sets an active domain's pages and association files.
func (c *Client) UpdateDomain(ctx context.Context, ref DomainRef, patch DomainPatch) (Domain, error) {
	return fetch[Domain](ctx, c, c.aboutDomain(ctx, ref, http.MethodPatch, "", patch))
}

// RemoveDomain withdraws a claim, or gives a domain up. The links on it go on working.
func (c *Client) RemoveDomain(ctx context.Context, ref DomainRef) error {
	return c.perform(ctx, c.aboutDomain(ctx, ref, http.MethodDelete, "", nil))
}

func (c *Client) aboutDomain(ctx context.Context, ref DomainRef, method, below string, body any) request {
	host, err := segment("domain", ref.Host)
	if err == nil {
		ref.Space, err = c.plainRef(ctx, ref.Space)
	}
	return request{
		method: method, path: "/domains/" + host + below, query: parameters(map[string]string{"space": ref.Space.parameter()}),
		body: body, invalid: err,
	}
}
