package change

const (
	// LinkReviewed tells a link's space, and the caches, that a verdict on it was given or undone.
	LinkReviewed Kind = "link.reviewed"

	AccountBanned   Kind = "account.banned"
	AccountUnbanned Kind = "account.unbanned"

	// These name no space, so only administrators learn of them. Their one name is a cause, a reason or a verdict.
	ReviewQueued   Kind = "review.queued"
	ReviewReported Kind = "review.reported"
	ReviewDecided  Kind = "review.decided"
	ReviewUndone   Kind = "review.undone"
)
