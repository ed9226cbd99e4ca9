package change

const (
	// RegionJoined has the region's number as its ID. For region 1 it makes the other nodes keep records.
	RegionJoined  Kind = "region.joined"
	RegionRetired Kind = "region.retired"
	// HomeSet has a namespace's ID.
	HomeSet Kind = "region.home_set"

	// ConflictCreated and ConflictDismissed have the conflict's ID.
	ConflictCreated   Kind = "conflict.created"
	ConflictDismissed Kind = "conflict.dismissed"
)

// These are always Merged, and only tell the caches what to drop.
const (
	LinkMerged      Kind = "link.merged"
	SpaceMerged     Kind = "space.merged"
	AccountMerged   Kind = "account.merged"
	KeyMerged       Kind = "key.merged"
	NamespaceMerged Kind = "namespace.merged"
	RegionMerged    Kind = "region.merged"
)
