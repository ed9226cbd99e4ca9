package click

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxHostBytes          = 253
	maxCampaignValueBytes = 255
)

// cut shortens a text to the limit without splitting a character.
func cut[Text string | []byte](text Text, limit int) Text {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > limit-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// clean replaces control characters and bytes that are not UTF-8 with U+FFFD, and cuts the result.
func clean(text string, limit int) string {
	return cut(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, text), limit)
}

// ReferrerHost returns a URL's host in lower case, or "". Unlike url.Parse it does not mind a broken or cut path.
func ReferrerHost(referrer string) string {
	scheme, host, found := strings.Cut(referrer, "://")
	if !found || scheme == "" || strings.ContainsAny(scheme, "/?#") {
		return ""
	}
	if end := strings.IndexAny(host, `/?#\`); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if literal, found := strings.CutPrefix(host, "["); found {
		literal, _, _ = strings.Cut(literal, "]")
		if address, err := netip.ParseAddr(literal); err == nil {
			return address.WithZone("").String()
		}
		return ""
	}
	host, _, _ = strings.Cut(host, ":")
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if len(host) > maxHostBytes || strings.ContainsFunc(host, foreignToHosts) {
		return ""
	}
	return host
}

func foreignToHosts(r rune) bool {
	return r != '.' && r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

// preferredLanguage returns the primary tag, such as "de", that an Accept-Language header weighs most, or "".
func preferredLanguage(header string) string {
	if last := strings.LastIndexByte(header, ','); last >= 0 && len(header) >= maxAcceptLanguageBytes {
		header = header[:last] // the last item may have lost its weight to the cut
	}
	best, bestWeight := "", 0.0
	for item := range strings.SplitSeq(header, ",") {
		tag, parameter, _ := strings.Cut(item, ";")
		tag = strings.TrimSpace(tag)
		if end := strings.IndexAny(tag, "-_"); end >= 0 {
			tag = tag[:end]
		}
		if weight := languageWeight(parameter); weight > bestWeight && isPrimaryTag(tag) {
			best, bestWeight = tag, weight
		}
	}
	return strings.ToLower(best)
}

func languageWeight(parameter string) float64 {
	if parameter = strings.TrimSpace(parameter); parameter == "" {
		return 1
	}
	name, value, _ := strings.Cut(parameter, "=")
	weight, err := strconv.ParseFloat(value, 64)
	if err != nil || weight > 1 || !strings.EqualFold(name, "q") {
		return 0
	}
	return weight
}

func isPrimaryTag(tag string) bool {
	return (len(tag) == 2 || len(tag) == 3) && !strings.ContainsFunc(tag, func(r rune) bool {
		return r|0x20 < 'a' || r|0x20 > 'z'
	})
}

// campaignValues returns the first utm_source, utm_medium and utm_campaign of a query, decoded and clean.
func campaignValues(query string) (values [3]string) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		for i, dimension := range [...]Dimension{UTMSource, UTMMedium, UTMCampaign} {
			if name != string(dimension) || values[i] != "" {
				continue
			}
			// A value with a broken escape, such as "50%", is kept as it was written.
			if decoded, err := url.QueryUnescape(value); err == nil {
				value = decoded
			}
			values[i] = clean(value, maxCampaignValueBytes)
		}
	}
	return values
}
