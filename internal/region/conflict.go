package region

import "time"

// Contest says what two regions disagreed about. It is stored.
type Contest string

const (
	OverCode      Contest = "code"
	OverHandle    Contest = "handle"
	OverUsername  Contest = "username"
	OverName      Contest = "name"
	OverNamespace Contest = "namespace"
	OverDomain    Contest = "domain"
	OverIdentity  Contest = "identity"
	OverEmail     Contest = "email"
	// OverOwners is a departure that was undone, since the space's other owners had left in other regions.
	OverOwners Contest = "owner"
)

// Conflict tells an owner of something that a region granted and had to take back.
type Conflict struct {
	ID      int64
	Contest Contest
	// Subject is the ID of the link, space, account, name, namespace or domain.
	Subject int64
	// Those who are told are the members of SpaceID, or else AccountID, and always administrators.
	SpaceID, AccountID    int64
	NamespaceID, DomainID int64
	// Wanted is what was lost, and Given what stands in for it, if anything. For an identity, Wanted is the provider,
	// and Given the ID of the account that has the login now.
	Wanted, Given string
	// Region is the one that had granted it.
	Region                 ID
	CreatedAt, DismissedAt time.Time
}
