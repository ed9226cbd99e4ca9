//go:build 386 || arm || mips || mipsle

package version

import _ "embed" // For the directive below.

// DuckDB has no 32-bit build, and sizes and positions here need a 64-bit int. Go reports a file that it cannot embed
// before it compiles anything, so this name is read even though DuckDB's packages fail to load.
//
//go:embed "Jaunt needs a 64-bit system, such as amd64 or arm64"
var _ string
