package demo

import (
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/space"
)

type sampleSpace struct {
	handle, name, description string
	members                   []sampleMember
	links                     []sampleLink
}

type sampleMember struct {
	username string
	role     access.Role
}

type sampleLink struct {
	// An empty code is generated. Tags stand between spaces.
	code, url, title, tags, source, domain string
	// age is in days, and daily is about how many clicks a working day brings.
	age, daily int
	more       link.Fields
	dead       bool
	// report is the note of a visitor who reported the link.
	report string
}

func (s *sampleLink) draft(spaceID int64) link.Draft {
	d := link.Draft{Fields: s.more, Space: access.SpaceRef{ID: spaceID}, Domain: s.domain}
	d.URL, d.Title, d.Source = optional.Of(s.url), optional.Of(s.title), optional.Of(s.source)
	d.Tags, d.Code = optional.Of(strings.Fields(s.tags)), optional.Value[string]{Given: s.code != "", Value: s.code}
	return d
}

func sampleSpaces(now time.Time) []sampleSpace {
	return []sampleSpace{
		{
			handle: space.FirstHandle, name: "Sample shop", description: "Sample data: the links of a shop for outdoor gear.",
			members: []sampleMember{{"sample-marketing", access.Editor}, {"sample-support", access.Editor}, {"sample-analyst", access.Viewer}},
			links:   append(shopLinks(), specialLinks(now)...),
		},
		{
			handle: "sample-docs", name: "Sample developer docs", description: "Sample data: the links of a software project.",
			members: []sampleMember{{"sample-maintainer", access.Owner}, {"sample-support", access.Viewer}}, links: docsLinks(),
		},
		{
			handle: "sample-events", name: "Sample events 示例活动", description: "Sample data: the links of a conference. 示例数据：一场会议的链接。",
			members: []sampleMember{{"sample-marketing", access.Editor}}, links: eventLinks(),
		},
	}
}

const shop = "https://shop.example.com/"

func campaign(source, medium, name string) string {
	return "?utm_source=" + source + "&utm_medium=" + medium + "&utm_campaign=" + name
}

func shopLinks() []sampleLink {
	return []sampleLink{
		{code: "sale", url: shop + "sale" + campaign("newsletter", "email", "season-sale"), title: "Season sale: up to 40% off", tags: "sale newsletter", source: "email", age: 2, daily: 70},
		{code: "tents", url: shop + "tents/ultralight" + campaign("instagram", "social", "ultralight"), title: "Ultralight tents", tags: "product social", source: "social", age: 5, daily: 44},
		{url: "https://blog.example.com/how-to-pack-for-a-week", title: "How to pack for a week on the trail", tags: "blog", age: 7, daily: 26},
		{code: "新品", url: shop + "zh/new" + campaign("wechat", "social", "new-arrivals"), title: "新品上市：轻量徒步装备", tags: "product 中文", source: "social", age: 10, daily: 22},
		{code: "boots", domain: Domain, url: shop + "boots" + campaign("youtube", "video", "boot-guide"), title: "Find the boots that fit", tags: "product video", source: "video", age: 16, daily: 30},
		{url: shop + "gift-cards" + campaign("newsletter", "email", "gifts"), title: "Gift cards", tags: "newsletter", source: "email", age: 21, daily: 12},
		{code: "podcast", domain: Domain, url: "https://example.org/podcast/episodes/42" + campaign("podcast", "audio", "trail-talk"), title: "Podcast: walking the coast in winter", tags: "podcast", age: 27, daily: 14},
		{url: "https://blog.example.com/waterproofing", title: "Waterproof a jacket in five steps", tags: "blog", age: 33, daily: 9},
		{url: shop + "backpacks" + campaign("search", "cpc", "backpacks"), title: "Backpacks from 20 to 70 litres", tags: "product ads", source: "ads", age: 38, daily: 25},
		{code: "退換貨", url: "https://help.example.com/zh-hant/returns", title: "退換貨說明與常見問題", tags: "support 中文", age: 44, daily: 5},
		{url: "https://example.net/reviews/stoves", title: "Review: eight stoves compared", tags: "press", age: 49, daily: 6},
		{code: "survey", url: "https://forms.example.org/customer-survey", title: "Customer survey", tags: "newsletter", source: "email", age: 55, daily: 4, more: link.Fields{ExternalID: optional.Of("mailing-1042")}},
		{url: shop + "orders/track?carrier=post", age: 58, daily: 3, source: "sms"},
		{code: "repair", url: "https://help.example.com/repairs", title: "Repair service", tags: "support", age: 64, daily: 7},
		{code: "jobs", domain: Domain, url: "https://example.com/careers" + campaign("linkedin", "social", "hiring"), title: "Work with us", tags: "social", source: "social", age: 71, daily: 8},
		{url: "https://blog.example.com/ten-day-hikes", title: "Ten day hikes that you can reach by train", tags: "blog social", age: 83, daily: 15},
		{code: "sizes", url: "https://help.example.com/size-guide", title: "Size guide", tags: "support print", source: "print", age: 120, daily: 18, more: forever},
		{code: "stores", url: "https://example.com/stores", title: "Find a store", tags: "print", source: "print", age: 150, daily: 21, more: forever},
		{code: "returns", url: "https://help.example.com/returns", title: "Returns and exchanges", tags: "support print", source: "print", age: 180, daily: 16, more: forever},
		{code: "newsletter", url: "https://example.com/newsletter" + campaign("instagram", "social", "sign-up"), title: "Get the newsletter", tags: "newsletter social", source: "social", age: 200, daily: 28},
		{code: "catalogue", domain: Domain, url: "https://example.com/catalogue.pdf", title: "Catalogue (PDF)", tags: "print", source: "print", age: 220, daily: 11, more: forever},
		{code: "contact", url: "https://help.example.com/contact", title: "Contact support", tags: "support", age: 240, daily: 6},
		{url: "https://example.com/press/kit", title: "Press kit", tags: "press", age: 260},
	}
}

var forever = link.Fields{ExpiresAt: optional.Of(time.Time{})}

// specialLinks has a link for each option and state.
func specialLinks(now time.Time) []sampleLink {
	in := func(days time.Duration) optional.Value[time.Time] {
		return optional.Of(now.Add(days * day).Truncate(time.Hour))
	}
	behaving := func(f link.BehaviourFields) link.Fields { return link.Fields{BehaviourFields: f} }
	return []sampleLink{
		{code: "app", url: "https://example.com/app", title: "Get the app", tags: "product print", source: "print", age: 110, daily: 48,
			more: behaving(link.BehaviourFields{Rules: optional.Of([]rule.Rule{
				{When: rule.Conditions{OS: []string{"iOS"}}, URL: "https://apps.example.com/ios"},
				{When: rule.Conditions{OS: []string{"Android"}}, URL: "https://apps.example.com/android"},
			})})},
		{code: "shipping", url: "https://help.example.com/shipping", title: "Shipping costs and times", tags: "support", age: 95, daily: 10,
			more: behaving(link.BehaviourFields{Rules: optional.Of([]rule.Rule{
				{When: rule.Conditions{Country: []string{"DE", "AT", "CH"}}, URL: "https://help.example.com/de/versand"},
				{When: rule.Conditions{Language: []string{"zh"}}, URL: "https://help.example.com/zh/shipping"},
			})})},
		{code: "join", url: shop + "club", title: "Join the club", tags: "experiment ads", source: "ads", age: 42, daily: 52,
			more: behaving(link.BehaviourFields{Variants: optional.Of([]rule.Variant{
				{Name: "short-form", URL: shop + "club/short" + campaign("search", "cpc", "club"), Weight: 60},
				{Name: "long-form", URL: shop + "club/long" + campaign("search", "cpc", "club"), Weight: 40},
			})})},
		{code: "wholesale", url: "https://example.com/partners/prices", title: "Wholesale prices (password: sample)", tags: "partners", age: 30, daily: 3,
			more: behaving(link.BehaviourFields{Password: optional.Of("sample")})},
		{code: "handbook", url: "https://example.com/staff/handbook", title: "Staff handbook", age: 130, daily: 2,
			more: behaving(link.BehaviourFields{Private: optional.Of(true)})},
		{code: "first-100", url: shop + "vouchers/first-100", title: "A voucher for the first 100", tags: "sale", age: 1,
			more: behaving(link.BehaviourFields{MaxClicks: optional.Of[int64](100)})},
		{code: "launch", url: shop + "next-collection", title: "The next collection", tags: "product", age: 3,
			more: behaving(link.BehaviourFields{StartsAt: in(12)})},
		{code: "giveaway", url: shop + "giveaway" + campaign("instagram", "social", "giveaway"), title: "Photo giveaway", tags: "social", source: "social", age: 36, daily: 24,
			more: link.Fields{Paused: optional.Of(true)}},
		{code: "clearance", url: shop + "clearance" + campaign("newsletter", "email", "clearance"), title: "Clearance", tags: "sale newsletter", source: "email", age: 76, daily: 40,
			more: link.Fields{ExpiresAt: in(-41)}},
		{code: "poster", url: "https://example.com/trail-days" + campaign("poster", "print", "trail-days"), title: "Trail days: the poster at the station", tags: "print", source: "print", age: 160, daily: 19,
			more: link.Fields{ExpiresAt: in(9)}},
		{code: "lookbook", url: "https://example.net/lookbook", title: "Lookbook", tags: "press", age: 140, daily: 5, dead: true},
		{code: "old-shop", url: "https://example.com/old-shop", title: "The former shop", age: 300, daily: 1, more: link.Fields{Archived: optional.Of(true)}},
		{
			code: "guides/the-complete-checklist-for-a-first-long-distance-hike-in-the-mountains", tags: "blog guides long-distance checklists beginners mountains", age: 13, daily: 8,
			url: "https://blog.example.com/guides/long-distance/the-complete-checklist-for-a-first-long-distance-hike" + campaign("newsletter", "email", "guides") +
				"&sections=" + strings.Repeat("shelter,sleep,kitchen,clothing,navigation,first-aid,", 6) + "repairs",
			title: "The complete checklist for a first long-distance hike in the mountains, with all that you need to carry, " +
				"all that you can leave at home, and what to do when the weather turns on the third day",
			more: link.Fields{Description: optional.Of("A sample of very long text.\n长距离徒步完整清单：需要携带的装备、可以留在家里的物品，以及天气突变时的应对方法。")},
		},
		{url: "https://login.example.net/account/verify", title: "Confirm your account", age: 18, daily: 2,
			report: "Sample report: this page asks for the password of another site."},
	}
}

func docsLinks() []sampleLink {
	const docs = "https://docs.example.org/"
	return []sampleLink{
		{code: "docs", url: docs, title: "Documentation", tags: "docs", age: 210, daily: 34, more: forever},
		{code: "docs/install", url: docs + "install", title: "Install", tags: "docs", age: 205, daily: 20},
		{code: "docs/api", url: docs + "reference/api", title: "API reference", tags: "docs reference", age: 190, daily: 17},
		{code: "docs/zh", url: docs + "zh/", title: "中文文档：快速入门", tags: "docs 中文", age: 88, daily: 9},
		{code: "changelog", url: docs + "changelog", title: "What is new", tags: "release", age: 170, daily: 8},
		{code: "v2", domain: Domain, url: "https://example.org/blog/version-2" + campaign("forum", "social", "version-2"), title: "Version 2 is here", tags: "release", age: 24, daily: 36},
		{code: "upgrade", url: docs + "upgrade", title: "Upgrade from version 1", tags: "docs release", age: 24, daily: 13},
		{code: "chat", url: "https://chat.example.net/invite", title: "Community chat", tags: "community", age: 140, daily: 7},
		{code: "status", url: "https://status.example.org/", title: "Service status", age: 160, daily: 4},
		{url: "https://code.example.org/project/contributing", title: "How to contribute", tags: "community", age: 61, daily: 3},
		{url: docs + "errors/1042", title: "Error 1042: the token has expired", tags: "reference", age: 47, daily: 5},
		{url: "https://example.org/roadmap", title: "Roadmap", tags: "community", age: 9, daily: 6},
	}
}

func eventLinks() []sampleLink {
	const event = "https://events.example.net/"
	return []sampleLink{
		{code: "tickets", url: event + "tickets" + campaign("newsletter", "email", "early-bird"), title: "Tickets", tags: "conference", source: "email", age: 68, daily: 22},
		{code: "报名", url: event + "zh/register" + campaign("wechat", "social", "early-bird"), title: "开发者大会报名", tags: "conference 中文", source: "social", age: 66, daily: 16},
		{code: "議程", url: event + "zh-hant/schedule", title: "大會議程與場地資訊", tags: "conference 中文", age: 31, daily: 8},
		{code: "schedule", url: event + "schedule", title: "Schedule", tags: "conference print", source: "print", age: 31, daily: 14},
		{code: "speak", url: event + "call-for-talks", title: "Call for talks", tags: "conference", age: 100, daily: 6},
		{code: "venue", url: "https://maps.example.com/venue", title: "How to get there", tags: "print", source: "print", age: 29, daily: 5},
		{code: "sponsor", domain: Domain, url: event + "sponsors.pdf", title: "Become a sponsor", tags: "partners", age: 92, daily: 2},
		{url: event + "workshops", title: "Workshops", tags: "conference", age: 15, daily: 7},
		{url: event + "code-of-conduct", title: "Code of conduct", age: 99, daily: 1},
		{url: "https://video.example.com/last-year", title: "Last year's talks", tags: "video", source: "video", age: 115, daily: 4},
	}
}
