package review

// BanImported bans an account that was banned where it came from. That takes a verdict, so that it can be undone.
func BanImported(tx Tx, accountID, actor int64) error {
	return give(tx, &Verdict{Kind: BanAccount, Scope: Scope{AccountID: accountID}, Actor: actor, Note: "Imported as banned."}, "")
}
