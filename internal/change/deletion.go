package change

// A deletion takes effect at once. The erasure is recorded when the last of the data has gone.
const (
	AccountDeleted Kind = "account.deleted"
	AccountErased  Kind = "account.erased"
	SpaceDeleted   Kind = "space.deleted"
	SpaceErased    Kind = "space.erased"
)
