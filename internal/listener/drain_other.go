//go:build !linux

package listener

import (
	"errors"
	"net"
)

func ignoreNewcomers(net.Listener) error { return errors.ErrUnsupported }
func hasQueue(net.Listener) bool         { return false }
