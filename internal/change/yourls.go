package change

const (
	YourlsTokenAdded   Kind = "yourls_token.added"
	YourlsTokenRemoved Kind = "yourls_token.removed"
)
