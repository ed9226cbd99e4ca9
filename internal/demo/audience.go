package demo

import (
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/jaunt/jaunt/internal/geo"
)

// choices draws values by their weights.
type choices[T any] []struct {
	weight int
	value  T
}

func (c choices[T]) draw(random *rand.Rand) T {
	total := 0
	for i := range c {
		total += c[i].weight
	}
	i := 0
	for left := random.IntN(total); left >= c[i].weight; i++ {
		left -= c[i].weight
	}
	return c[i].value
}

type country struct {
	code, language string
	// hoursEast is how far its clocks are ahead of UTC, roughly.
	hoursEast time.Duration
}

var countries = choices[country]{
	{260, country{"US", "en-US", -6}}, {110, country{"DE", "de-DE", 1}}, {85, country{"GB", "en-GB", 0}}, {70, country{"CN", "zh-CN", 8}},
	{55, country{"FR", "fr-FR", 1}}, {50, country{"CA", "en-CA", -5}}, {45, country{"JP", "ja-JP", 9}}, {42, country{"IN", "en-IN", 5}},
	{36, country{"BR", "pt-BR", -3}}, {34, country{"AU", "en-AU", 10}}, {30, country{"NL", "nl-NL", 1}}, {26, country{"TW", "zh-TW", 8}},
	{22, country{"ES", "es-ES", 1}}, {20, country{"IT", "it-IT", 1}}, {18, country{"SE", "sv-SE", 1}}, {16, country{"KR", "ko-KR", 9}},
	{14, country{"MX", "es-MX", -6}}, {12, country{"PL", "pl-PL", 1}}, {10, country{"CH", "de-CH", 1}}, {9, country{"ID", "id-ID", 7}},
	{8, country{"ZA", "en-ZA", 2}}, {7, country{"TR", "tr-TR", 3}}, {6, country{"AR", "es-AR", -3}}, {5, country{"NZ", "en-NZ", 12}},
	{4, country{"EG", "ar-EG", 2}}, {3, country{"KE", "en-KE", 3}}, {3, country{"CL", "es-CL", -4}}, {3, country{"NO", "nb-NO", 1}},
}

var chineseCountries = choices[country]{{7, country{"CN", "zh-CN", 8}}, {2, country{"TW", "zh-TW", 8}}, {1, country{"HK", "zh-HK", 8}}}

var agents = choices[string]{
	{26, "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1"},
	{22, "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/138.0.0.0 Mobile Safari/537.36"},
	{18, "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/138.0.0.0 Safari/537.36"},
	{8, "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Safari/605.1.15"},
	{6, "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/138.0.0.0 Safari/537.36"},
	{5, "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/138.0.0.0 Safari/537.36 Edg/138.0.0.0"},
	{4, "Mozilla/5.0 (iPad; CPU OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1"},
	{3, "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) SamsungBrowser/27.0 Chrome/125.0.0.0 Mobile Safari/537.36"},
	{3, "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0"},
	{2, "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"},
	{3, "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"},
}

// referrers go by a link's source.
var referrers = map[string]choices[string]{
	"": {
		{34, ""}, {26, "https://www.google.com/"}, {9, "https://news.ycombinator.com/"}, {9, "https://www.reddit.com/"}, {7, "https://github.com/"},
		{6, "https://blog.example.org/reading-list"}, {5, "https://duckduckgo.com/"}, {4, "https://www.baidu.com/"},
	},
	"email":  {{6, ""}, {3, "https://mail.google.com/"}, {1, "https://outlook.live.com/"}},
	"social": {{8, "https://l.instagram.com/"}, {4, "https://l.facebook.com/"}, {3, "https://www.linkedin.com/"}, {2, "https://t.co/"}, {3, ""}},
	"video":  {{9, "https://www.youtube.com/"}, {1, ""}},
	"ads":    {{8, "https://www.google.com/"}, {2, "https://www.bing.com/"}},
	"print":  {{1, ""}},
	"sms":    {{1, ""}},
}

// hours are those of a visitor's own clock.
var hours = choices[time.Duration]{
	{2, 0}, {1, 1}, {1, 2}, {1, 3}, {1, 4}, {1, 5}, {3, 6}, {5, 7}, {8, 8}, {10, 9}, {10, 10}, {9, 11},
	{10, 12}, {9, 13}, {8, 14}, {8, 15}, {7, 16}, {7, 17}, {8, 18}, {9, 19}, {10, 20}, {8, 21}, {5, 22}, {3, 23},
}

// audience has some addresses of each country. They are only looked up in the local database, and never called.
type audience map[string][]netip.Addr

func newAudience(places *geo.Database, random *rand.Rand) audience {
	const tries = 40_000
	a := audience{}
	for range tries {
		address := netip.AddrFrom4([4]byte{byte(1 + random.IntN(223)), byte(random.IntN(256)), byte(random.IntN(256)), 1})
		code := places.Locate(address).Country
		a[code] = append(a[code], address)
	}
	return a
}

type visitor struct {
	country
	address netip.Addr
	agent   string
}

// draw favours some people of each country, so that visitors come back.
func (a audience) draw(random *rand.Rand, from choices[country]) visitor {
	const people = 4000
	v := visitor{country: from.draw(random)}
	person := int(people * random.Float64() * random.Float64() * random.Float64())
	v.agent = agents.draw(rand.New(rand.NewPCG(uint64(person), uint64(v.code[0]))))
	if known := a[v.code]; len(known) > 0 {
		address := known[person%len(known)].As4()
		address[3] += byte(person / len(known) % 250)
		v.address = netip.AddrFrom4(address)
	}
	return v
}
