package agent

import (
	"cmp"
	"strings"

	"github.com/mileusna/useragent"
)

// parse puts the library's reading into Jaunt's names, and adds what the library does not know.
func parse(text string) Agent {
	parsed := useragent.Parse(text)
	lower := strings.ToLower(text)
	agent := Agent{Bot: parsed.Bot || isBot(lower), OS: system(&parsed, lower)}
	agent.Device = device(&parsed, agent.OS, lower)
	if agent.Bot {
		agent.Browser = cmp.Or(firstMarked(lower, botNames), Other)
	} else {
		agent.Browser = browser(&parsed, agent.OS, lower)
	}
	return agent
}

func system(parsed *useragent.UserAgent, lower string) string {
	name := cmp.Or(firstMarked(lower, disguisedSystems), librarySystems[parsed.OS], firstMarked(lower, plainSystems), Other)
	switch {
	case name == "macOS" && containsAny(lower, "crios/", "fxios/", "edgios/", " mobile/"):
		// An iPad calls itself a Mac. Only browsers other than Safari give it away.
		return "iOS"
	case name == "Linux" && strings.Contains(lower, "android"):
		return "Android"
	}
	return name
}

func device(parsed *useragent.UserAgent, system, lower string) string {
	switch {
	case system == "Windows" || system == "macOS" || system == "ChromeOS" || containsAny(lower, televisions...):
		return Desktop
	case parsed.Tablet || containsAny(lower, "ipad", "tablet", "kindle", "playbook"):
		return Tablet
	case system == "iOS" && strings.Contains(lower, "macintosh") && !strings.Contains(lower, "iphone"):
		return Tablet
	case system == "HarmonyOS" && strings.Contains(lower, "(pc;"):
		return Desktop
	case system == "Android" || system == "HarmonyOS":
		// Browsers there mark a tablet by leaving out "Mobile".
		if strings.Contains(lower, "safari/") && !strings.Contains(lower, "mobile") {
			return Tablet
		}
		return Mobile
	case parsed.Mobile || system == "iOS" || containsAny(lower, "mobi", "phone", "midp", "symbian"):
		return Mobile
	}
	return Desktop
}

func browser(parsed *useragent.UserAgent, system, lower string) string {
	// For a browser that it does not know, the library gives some word of the text, which the map drops.
	name := cmp.Or(firstMarked(lower, brandedBrowsers), libraryBrowsers[parsed.Name], firstMarked(lower, baseBrowsers), Other)
	if name != "Safari" || system == "iOS" || system == "macOS" || system == "Windows" {
		return name
	}
	// Every WebKit browser says "Safari".
	if system == "Android" {
		return androidBrowser
	}
	return Other
}

// marker gives a name to the agents that contain its text, which is in lower case.
type marker struct{ text, name string }

func firstMarked(lower string, markers []marker) string {
	for _, m := range markers {
		if strings.Contains(lower, m.text) {
			return m.name
		}
	}
	return ""
}

func containsAny(lower string, texts ...string) bool {
	for _, text := range texts {
		if strings.Contains(lower, text) {
			return true
		}
	}
	return false
}
