package api

import (
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/optional"
)

type NewDomain struct {
	Host  string     `json:"host" doc:"A name in the DNS, such as go.example.com."`
	Space spaceInput `json:"space,omitzero" doc:"By default, the key's space."`
}

type DomainProof struct {
	Method string `json:"method" enum:"dns,approval" doc:"dns looks the TXT record up. approval is for administrators."`
}

type DomainPage struct {
	URL   string `json:"url,omitzero" doc:"Where visitors are sent, with a 302. Without it, they get the title and the text."`
	Title string `json:"title,omitzero" doc:"Up to 200 characters of plain text."`
	Text  string `json:"text,omitzero" doc:"Up to 1,000 characters of plain text."`
}

// pageInput is nullable for a type that the document refers to by name.
type pageInput struct{ nullable[DomainPage] }

func (pageInput) Schema(registry huma.Registry) *huma.Schema {
	return maybe[DomainPage]{}.Schema(registry)
}

func (p pageInput) page() optional.Value[domain.Page] {
	return optional.Value[domain.Page]{Given: p.given, Value: domain.Page(p.value)}
}

type DomainPatch struct {
	Root     pageInput        `json:"root,omitzero" doc:"For a visitor who asks for no code."`
	NotFound pageInput        `json:"not_found,omitzero" doc:"For a code that is unknown, paused or not yet started."`
	Expired  pageInput        `json:"expired,omitzero" doc:"For a link that is expired or used up, and has no expired_url."`
	Apple    nullable[string] `json:"apple_app_site_association,omitzero" doc:"The text of that file under /.well-known/: a JSON object of up to 128 KiB."`
	Android  nullable[string] `json:"assetlinks,omitzero" doc:"The text of /.well-known/assetlinks.json: a JSON list of up to 128 KiB."`
}

func (p *DomainPatch) patch() domain.Patch {
	return domain.Patch{
		Root: p.Root.page(), NotFound: p.NotFound.page(), Expired: p.Expired.page(), Apple: p.Apple.orZero(), Android: p.Android.orZero(),
	}
}

type DNSRecord struct {
	Type  string `json:"type"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

type DomainCertificate struct {
	Status    string     `json:"status" doc:"pending, valid, failed, expired, or none if the server will get none."`
	Own       bool       `json:"own" doc:"True for the operator's own certificate."`
	ExpiresAt *time.Time `json:"expires_at"`
	Error     string     `json:"error,omitzero" doc:"Why the last order or renewal failed."`
}

type Domain struct {
	Host        string                   `json:"host" doc:"In lower-case punycode."`
	Space       *int64                   `json:"space" doc:"Null for a domain that is everyone's."`
	Default     bool                     `json:"default"`
	Status      string                   `json:"status" doc:"pending, active, or taken if the host went to another."`
	Record      maybe[DNSRecord]         `json:"record" doc:"What proves the claim. Null once the domain is active."`
	Proof       string                   `json:"proof,omitzero" doc:"dns or approval."`
	Root        maybe[DomainPage]        `json:"root" doc:"Null for the server's own page, as with the next two."`
	NotFound    maybe[DomainPage]        `json:"not_found"`
	Expired     maybe[DomainPage]        `json:"expired"`
	Files       []string                 `json:"files" nullable:"false" doc:"The association files under /.well-known/."`
	Certificate maybe[DomainCertificate] `json:"certificate" doc:"Null unless the domain is active and the server speaks HTTPS itself."`
	CreatedAt   *time.Time               `json:"created_at" doc:"When it was claimed."`
	ProvedAt    *time.Time               `json:"proved_at"`
}

func domainOf(v *domain.View) Domain {
	d := Domain{
		Host: v.Host, Default: v.Default, Status: string(v.Status), Proof: string(v.Proof), Root: pageOrNull(v.Profile.Root),
		NotFound: pageOrNull(v.Profile.NotFound), Expired: pageOrNull(v.Profile.Expired), Files: v.Profile.Files,
		CreatedAt: timeOrNull(v.CreatedAt), ProvedAt: timeOrNull(v.ProvedAt),
	}
	if v.SpaceID != 0 {
		d.Space = &v.SpaceID
	}
	if v.Status != domain.Active {
		name, value := v.Record()
		d.Record.value = &DNSRecord{Type: "TXT", Name: name, Value: value}
	}
	if c := v.Certificate; c != nil {
		d.Certificate.value = &DomainCertificate{Status: string(c.Status), Own: c.Own, ExpiresAt: timeOrNull(c.ExpiresAt), Error: c.Cause}
	}
	return d
}

func pageOrNull(page domain.Page) (m maybe[DomainPage]) {
	if page != (domain.Page{}) {
		m.value = new(DomainPage(page))
	}
	return m
}
