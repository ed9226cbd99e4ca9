package pull

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/outbound"
)

// NewClient reaches public addresses, and for an administrator also private and loopback ones.
func NewClient(administrator bool) *http.Client {
	return &http.Client{Transport: outbound.New(outbound.Options{Allow: reach(administrator)}).Transport()}
}

// reach leaves out the setting outbound-allow. What it opens for webhooks is not thereby open to be read into links.
func reach(administrator bool) outbound.Ranges {
	if !administrator {
		return nil
	}
	near, _ := outbound.ParseRanges([]string{"loopback", "private"})
	return near
}
