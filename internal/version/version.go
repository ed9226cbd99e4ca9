// Package version says which build this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// release is set by deploy/release, through the linker.
var release string

// String returns the release's version, or else the module's, which Go takes from the tag or commit.
func String() string {
	if release != "" {
		return release
	}
	info, found := debug.ReadBuildInfo()
	if !found {
		return "unknown"
	}
	return cmp.Or(info.Main.Version, "(devel)")
}
