package erasure

import (
	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
)

// Concern reports whether a change is about one of the subjects.
func (s Subjects) Concern(c *change.Change) bool {
	switch c.Kind.Subject() {
	case "account", "identity", "reset":
		return s.HasAccount(c.ID)
	case "key", "share":
		return s.HasAccount(c.AccountID) || s.HasSpace(c.SpaceID)
	}
	return s.HasSpace(c.SpaceID)
}

// Redact takes the texts out of a change, and reports whether it held any. It leaves what a node that is far behind
// still needs and the records keep anyway: codes, and the hosts and versions of domains.
func Redact(c *change.Change) bool {
	names, state, receipt := len(c.Names), c.State, c.Receipt
	c.Receipt = ""
	switch {
	case c.Kind.Subject() == "link":
	case c.Kind.Subject() == "domain" && c.State != "":
		var p domain.Profile
		// The feed holds only what a Profile encoded, and numbers always encode.
		_ = json.Unmarshal([]byte(c.State), &p)
		bare, _ := json.Marshal(domain.Profile{Version: p.Version, SpaceID: p.SpaceID, Removed: p.Removed})
		c.State = string(bare)
	default:
		c.Names = nil
	}
	return len(c.Names) != names || c.State != state || receipt != ""
}
