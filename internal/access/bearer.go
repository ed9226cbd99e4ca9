package access

import "strings"

// BearerKey returns the key in an Authorization header, or "".
func BearerKey(authorization string) string {
	if scheme, secret, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return ""
}
