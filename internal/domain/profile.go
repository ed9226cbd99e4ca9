package domain

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
)

// Profile says whose a domain is, and what it tells visitors who reach no link. It is stored as JSON.
type Profile struct {
	ID int64 `json:"-"`
	// Version orders the news of a profile, which may be in different lanes.
	Version int64 `json:"version"`
	// SpaceID is 0 for a domain that is everyone's, or that was removed.
	SpaceID int64 `json:"space,omitzero"`
	Removed bool  `json:"removed,omitzero"`

	Root     Page `json:"root,omitzero"`
	NotFound Page `json:"not_found,omitzero"`
	Expired  Page `json:"expired,omitzero"`
	// Files names the association files that the domain has.
	Files []string `json:"files,omitempty"`
}

// Page is a redirect to URL, or else a title and a text. The zero Page stands for the server's own.
type Page struct {
	URL   string `json:"url,omitempty"`
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
}

func (p *Profile) shared() bool { return p.SpaceID == 0 && !p.Removed }

// vacantIn reports whether a space may take the domain.
func (p *Profile) vacantIn(tx Tx) bool { return p.Removed || p.SpaceID != 0 && tx.Reclaimed(p.SpaceID) }

// emptied deletes what the domain's holder had, and returns the profile that is left.
func (p *Profile) emptied(tx Tx, host string) Profile {
	for _, name := range p.Files {
		tx.RemoveDomainFile(p.ID, name)
	}
	if p.SpaceID != 0 {
		tx.RemoveDomainClaim(Place{Host: host, SpaceID: p.SpaceID})
	}
	return Profile{ID: p.ID, Version: p.Version}
}

// save stores the profile's next version, and sends it to the other nodes inside the change.
func (p *Profile) save(tx Tx, host string, c change.Change) error {
	p.Version++
	state, err := json.Marshal(p)
	if err != nil {
		return fmt.Errorf("encode a domain: %w", err)
	}
	// The default domain's host is a setting of each node.
	if c.ID, c.State = p.ID, string(state); p.ID != DefaultID {
		c.Names = []string{host}
	}
	tx.PutDomainProfile(*p)
	tx.Record(c)
	return nil
}

var silent Profile

// Shown is the profile that visitors get, which is empty while its space is banned or reclaimed. It must not be changed.
func (d *Domain) Shown() *Profile {
	p := d.profile.Load()
	if banned, reclaimed := d.directory.standings.Of(p.SpaceID); banned || reclaimed {
		return &silent
	}
	return p
}

// Holder is the space whose domain this is, or 0 if it is everyone's or nobody's.
func (d *Domain) Holder() int64 { return d.profile.Load().SpaceID }

func (d *Domain) IsVacant() bool {
	p := d.profile.Load()
	_, reclaimed := d.directory.standings.Of(p.SpaceID)
	return p.Removed || reclaimed
}

// Admits reports whether a space may take codes on the domain, as far as this node has heard.
func (d *Domain) Admits(spaceID int64) bool {
	p := d.profile.Load()
	return p.shared() || p.SpaceID == spaceID
}

// UsableBy refuses a space that may not take codes on the domain. Before it does, it may wait to hear from other nodes.
func (d *Domain) UsableBy(spaceID int64) error {
	usable, err := d.directory.latest(func() *Domain {
		if d.Admits(spaceID) {
			return d
		}
		return nil
	})
	if usable != nil {
		return nil
	} else if err != nil {
		return err
	}
	return fault.New(fault.Invalid, "unknown_domain", d.Host+" is not a domain of this space, so it can take no codes there").On("domain")
}
