package link

import (
	"strings"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const maxCampaignValue = 255

// CampaignNames are the parameters of a destination that have fields of their own, in the order in which they are added.
var CampaignNames = [...]string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}

// Campaign returns the URL's value for each of CampaignNames.
func (l *Link) Campaign() (values [len(CampaignNames)]string) {
	for i := 0; i < len(values) && strings.Contains(l.URL, "?"); i++ {
		values[i], _ = destination.Parameter(l.URL, CampaignNames[i])
	}
	return values
}

func checkCampaign(campaign map[string]string) error {
	for _, name := range CampaignNames {
		if err := text.Line(name, campaign[name], maxCampaignValue); err != nil {
			return err
		}
	}
	return nil
}

func withCampaign(url string, campaign map[string]string) (string, error) {
	for _, name := range CampaignNames {
		value, given := campaign[name]
		if !given {
			continue
		}
		if value != "" && !destination.Forwards(url) {
			return "", fault.Field(name, name+" cannot be added to a mailto:, tel: or sms: destination")
		}
		url = destination.WithParameter(url, name, value)
		if _, err := destination.Clean(url); err != nil {
			return "", moveTo(name, err)
		}
	}
	return url, nil
}
