package agent

import (
	"maps"
	"slices"
	"strings"
)

const androidBrowser = "Android Browser"

// Devices, Systems and Browsers list the names that Classify can give a person.
func Devices() []string { return []string{Desktop, Mobile, Tablet} }
func Systems() []string {
	return namesIn(librarySystems, slices.Concat(disguisedSystems, plainSystems))
}

func Browsers() []string {
	return namesIn(libraryBrowsers, slices.Concat(brandedBrowsers, baseBrowsers, []marker{{name: androidBrowser}}))
}

func namesIn(library map[string]string, markers []marker) []string {
	names := slices.Collect(maps.Values(library))
	for _, m := range markers {
		names = append(names, m.name)
	}
	slices.Sort(names)
	return append(slices.Compact(names), Other)
}

// previewerWords mark the bots that build the card under a link in a chat or a feed.
var previewerWords = []string{
	"preview", "facebookexternalhit", "facebot", "twitterbot", "telegrambot", "slackbot", "whatsapp", "discordbot",
	"linkedinbot", "mastodon", "pleroma", "akkoma", "misskey", "summaly", "cardyb", "bluesky", "pinterest", "redditbot",
	"embedly", "iframely", "vkshare", "viber", "kakaotalk-scrap", "line-poker", "snapchat", "synapse", "mattermost",
	"zulip", "tumblr", "dingtalk", "opengraph",
}

// IsPreviewer reports whether a bot's agent is that of a link previewer.
func IsPreviewer(botAgent []byte) bool {
	return containsAny(strings.ToLower(string(botAgent[:min(len(botAgent), maxLength)])), previewerWords...)
}
