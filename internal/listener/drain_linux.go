package listener

import (
	"errors"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// ignoreNewcomers has the socket drop each request for a connection, since closing it resets those in its queue.
// The client asks again a second later, is refused, and knows that it has sent nothing.
func ignoreNewcomers(socket net.Listener) error {
	const flagsOffset, syn, ack = 13, 0x02, 0x10
	program := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: syn | ack},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: 1<<32 - 1},
	}
	return control(socket, func(fd int) error {
		return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
	})
}

// hasQueue reports whether open connections wait to be accepted.
func hasQueue(socket net.Listener) (waiting bool) {
	_ = control(socket, func(fd int) error {
		info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
		// For a listening socket, this field is the length of the queue.
		waiting = err == nil && info.Unacked > 0
		return err
	})
	return waiting
}

func control(socket net.Listener, do func(fd int) error) (err error) {
	withFD, ok := socket.(syscall.Conn)
	if !ok {
		return errors.ErrUnsupported
	}
	raw, err := withFD.SyscallConn()
	if err != nil {
		return err
	}
	if failure := raw.Control(func(fd uintptr) { err = do(int(fd)) }); failure != nil {
		return failure
	}
	return err
}
