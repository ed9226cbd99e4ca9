package change

const (
	ShareCreated Kind = "share.created"
	ShareRevoked Kind = "share.revoked"
)
