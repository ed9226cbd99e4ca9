package click

// ReferrerHost is the referrer as the statistics show it.
func ReferrerHost(referrer string) string { return referrerHost(referrer) }
