// Package shlinkrule translates between Shlink's redirect rules and Jaunt's.
package shlinkrule

// Rule is a redirect rule as Shlink's API writes it.
type Rule struct {
	LongURL string `json:"longUrl"`
	// Priority is the position from 1. It is not read: the order of the list counts.
	Priority   int         `json:"priority"`
	Conditions []Condition `json:"conditions"`
}

// Condition has null for a key or a value that its type does not use.
type Condition struct {
	Type       string  `json:"type"`
	MatchKey   *string `json:"matchKey"`
	MatchValue *string `json:"matchValue"`
}

// The types of conditions.
const (
	Device         = "device"
	Browser        = "browser"
	Language       = "language"
	QueryParam     = "query-param"
	AnyValueParam  = "any-value-query-param"
	ValuelessParam = "valueless-query-param"
	IPAddress      = "ip-address"
	CountryCode    = "geolocation-country-code"
	CityName       = "geolocation-city-name"
	BeforeDate     = "before-date"
	AfterDate      = "after-date"
)

// term is a value of Shlink's, with the names that it stands for in Jaunt.
type term struct {
	value string
	names []string
}

// Shlink's devices are operating systems. Groups come before their members, so that FromJaunt prefers them.
var devices = []term{
	{"mobile", []string{"Android", "iOS"}},
	{"desktop", []string{"Windows", "macOS", "Linux", "ChromeOS"}},
	{"android", []string{"Android"}},
	{"ios", []string{"iOS"}},
	{"windows", []string{"Windows"}},
	{"macos", []string{"macOS"}},
	{"linux", []string{"Linux"}},
	{"chromeos", []string{"ChromeOS"}},
}

var browsers = []term{
	{"chrome", []string{"Chrome"}},
	{"firefox", []string{"Firefox"}},
	{"edge", []string{"Edge"}},
	{"safari", []string{"Safari"}},
	{"opera", []string{"Opera"}},
	{"android_browser", []string{"Android Browser"}},
}
