package client

import "time"

// LinkOptions are the settings beyond a plain redirect, for a new link or a patch.
type LinkOptions struct {
	// StartsAt is when the link begins to redirect.
	StartsAt Optional[time.Time] `json:"starts_at,omitzero"`
	// ExpiredURL is where visitors go once the link is expired or used up.
	ExpiredURL Optional[string] `json:"expired_url,omitzero"`
	// MaxClicks is exactly how many people are redirected. With 1, they press a button first.
	MaxClicks Optional[int64]  `json:"max_clicks,omitzero"`
	Password  Optional[string] `json:"password,omitzero"`
	// Private lets only members of the space follow the link.
	Private Optional[bool] `json:"private,omitzero"`
	Paused  Optional[bool] `json:"paused,omitzero"`
	// Archived takes the link off the default list. It still redirects.
	Archived Optional[bool] `json:"archived,omitzero"`
	// RedirectStatus is 301, 302, 307 or 308.
	RedirectStatus Optional[int] `json:"redirect_status,omitzero"`
	// CDNSeconds is how long a CDN may keep the redirect.
	CDNSeconds Optional[int64] `json:"cdn_seconds,omitzero"`
	// ForwardPath adds a path after the code to the destination's.
	ForwardPath Optional[bool]      `json:"forward_path,omitzero"`
	Rules       Optional[[]Rule]    `json:"rules,omitzero"`
	Variants    Optional[[]Variant] `json:"variants,omitzero"`
	Preview     Optional[Preview]   `json:"preview,omitzero"`
	// The UTM fields set that parameter in the link's URL, and keep its other bytes.
	UTMSource   Optional[string] `json:"utm_source,omitzero"`
	UTMMedium   Optional[string] `json:"utm_medium,omitzero"`
	UTMCampaign Optional[string] `json:"utm_campaign,omitzero"`
	UTMTerm     Optional[string] `json:"utm_term,omitzero"`
	UTMContent  Optional[string] `json:"utm_content,omitzero"`
}

// LinkBehaviour is a link's [LinkOptions] as the server holds them. What is not set is nil.
type LinkBehaviour struct {
	StartsAt       *time.Time `json:"starts_at"`
	ExpiredURL     *string    `json:"expired_url"`
	MaxClicks      *int64     `json:"max_clicks"`
	HasPassword    bool       `json:"has_password"`
	Private        bool       `json:"private"`
	Paused         bool       `json:"paused"`
	Archived       bool       `json:"archived"`
	RedirectStatus int        `json:"redirect_status"`
	CDNSeconds     int64      `json:"cdn_seconds"`
	ForwardPath    bool       `json:"forward_path"`
	Rules          []Rule     `json:"rules"`
	Variants       []Variant  `json:"variants"`
	Preview        *Preview   `json:"preview"`
}

// Rule sends the visitors who meet When, and each of And, to its URL.
type Rule struct {
	When Conditions   `json:"when"`
	And  []Conditions `json:"and,omitempty"`
	URL  string       `json:"url"`
}

// Conditions must all hold. A list holds if any of its entries does, and a nil one is no condition.
type Conditions struct {
	Device   []string `json:"device,omitzero"`
	OS       []string `json:"os,omitzero"`
	Browser  []string `json:"browser,omitzero"`
	Language []string `json:"language,omitzero"`
	Country  []string `json:"country,omitzero"`
	Region   []string `json:"region,omitzero"`
	City     []string `json:"city,omitzero"`
	// Address holds addresses, CIDR ranges, FIRST-LAST, or IPv4 addresses with * for any octet.
	Address []string `json:"address,omitzero"`
	// Query names parameters that must all be present, each with one of its values, or with any if it has none.
	Query map[string][]string `json:"query,omitzero"`
	// Referrer holds hosts, which cover their subdomains. An empty text stands for no referrer.
	Referrer []string  `json:"referrer,omitzero"`
	After    time.Time `json:"after,omitzero"`
	Before   time.Time `json:"before,omitzero"`
	// Days, such as "mon", and Hours, such as "09:00-17:00", are in Zone, or else in UTC.
	Days  []string `json:"days,omitzero"`
	Hours []string `json:"hours,omitzero"`
	Zone  string   `json:"tz,omitzero"`
}

// Variant gets a share, by weight, of the visitors whom no rule matches. Each keeps getting the same one.
type Variant struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	Weight int64  `json:"weight"`
}

// Preview is what chats and feeds show for a link.
type Preview struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Image is an http or https URL.
	Image string `json:"image,omitempty"`
}

// DeadDestination is one that has failed the health checks.
type DeadDestination struct {
	URL   string    `json:"url"`
	Cause string    `json:"cause"`
	Since time.Time `json:"since"`
}
