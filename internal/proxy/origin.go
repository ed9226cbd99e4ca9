package proxy

import (
	"net/http"
	"net/url"
)

// SameOrigin refuses writes that a browser sends for another site. It knows the base URL, since a proxy may change Host.
func SameOrigin(baseURL string) *http.CrossOriginProtection {
	origins := http.NewCrossOriginProtection()
	if base, err := url.Parse(baseURL); err == nil {
		_ = origins.AddTrustedOrigin(base.Scheme + "://" + base.Host) // Without it, the check is only stricter.
	}
	return origins
}
