package process

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"
)

// patience bounds every wait. It is long because it only has to tell a hang from a loaded machine.
const patience = 2 * time.Minute

// The server picks its own port and says which, so no other program can take it in between.
var announcedAddress = regexp.MustCompile(`\blisten\W+(127\.0\.0\.1:[1-9]\d*)\D`)

// That of the TCP protocol comes later on the same line.
var announcedRPCAddress = regexp.MustCompile(`rpc_listen\W+(127\.0\.0\.1:\d+)\D`)

type Options struct {
	// Data is the data folder. It defaults to a new temporary one.
	Data string
	// Key is the administrator's key. It defaults to a random one.
	Key string
	// OwnKey passes no key, so that the server makes its own.
	OwnKey bool
	// RPC also serves the TCP protocol, on a free loopback port.
	RPC bool
	// Args are further flags of `jaunt serve`.
	Args []string
	// Wrapper is a command that replaces itself with the server, such as taskset.
	Wrapper []string
	// Dir is the working folder. It defaults to one outside the checkout.
	Dir string
}

// Server is one run of `jaunt serve`. Start(s.Options) begins the next run on the same data.
type Server struct {
	Options
	*Client
	// Started is when the process began, and ReadyAfter how long it took to serve.
	Started    time.Time
	ReadyAfter time.Duration

	cmd     *exec.Cmd
	output  transcript
	exited  chan struct{}
	exitErr error
}

// Start runs the server on a free loopback port and waits until it is ready. If it exits instead, the error wraps an
// *exec.ExitError and quotes its output.
func Start(ctx context.Context, o Options) (*Server, error) {
	var err error
	if o.Data == "" {
		if o.Data, err = TempDir(); err != nil {
			return nil, err
		}
	}
	args := append([]string{"serve", "--listen", "127.0.0.1:0", "--data", o.Data}, o.Args...)
	if o.RPC {
		args = append(args, "--rpc-listen", "127.0.0.1:0")
	}
	if !o.OwnKey {
		if o.Key == "" {
			o.Key = rand.Text()
		}
		args = append(args, "--admin-key", o.Key)
	}
	cmd, err := wrappedCommand(o.Wrapper, args)
	if err != nil {
		return nil, err
	}
	if o.Dir != "" {
		cmd.Dir = o.Dir
	}
	s := &Server{Options: o, cmd: cmd, exited: make(chan struct{}), Started: time.Now()}
	cmd.Stdout, cmd.Stderr = &s.output, &s.output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		s.exitErr = cmd.Wait()
		close(s.exited)
	}()
	if err := Poll(ctx, 2*time.Millisecond, s.ready); err != nil {
		s.Kill()
		return nil, fmt.Errorf("start jaunt: %w\n%s", err, s.Output())
	}
	s.ReadyAfter = time.Since(s.Started)
	return s, nil
}

func (s *Server) ready() (bool, error) {
	select {
	case <-s.exited:
		return false, errors.Join(errors.New("it exited before it was ready"), s.exitErr)
	default:
	}
	if s.Client == nil {
		address := announcedAddress.FindStringSubmatch(s.Output())
		if address == nil {
			return false, nil
		}
		s.Client = NewClient("http://"+address[1], s.Key)
	}
	answer, err := s.Visit(http.MethodGet, "-/ready", nil)
	return err == nil && answer.Status == http.StatusOK, nil
}

func (s *Server) PID() int { return s.cmd.Process.Pid }

// RPCAddress is the host and port of the TCP protocol, or empty if that is not served.
func (s *Server) RPCAddress() string {
	if address := announcedRPCAddress.FindStringSubmatch(s.Output()); address != nil {
		return address[1]
	}
	return ""
}

// Output is what the server has written so far to standard output and standard error.
func (s *Server) Output() string { return s.output.String() }

// Stop sends SIGTERM and waits. Any exit status but 0 is an error.
func (s *Server) Stop() error {
	defer s.Kill()
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return fmt.Errorf("stop jaunt: %w\n%s", err, s.Output())
	}
	select {
	case <-s.exited:
	case <-time.After(patience):
		return fmt.Errorf("jaunt still runs %v after SIGTERM\n%s", patience, s.Output())
	}
	if s.exitErr != nil {
		return fmt.Errorf("stop jaunt: %w\n%s", s.exitErr, s.Output())
	}
	return nil
}

// Kill sends SIGKILL and waits. It does no harm after the process has ended.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill()
	<-s.exited
	if s.Client != nil {
		s.http.CloseIdleConnections()
	}
}

// TotalCPU waits for the process to end, and returns the CPU time of its whole life.
func (s *Server) TotalCPU() time.Duration {
	<-s.exited
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

// Poll calls done until it reports true or fails. Unless ctx has a deadline, it gives up after two minutes.
func Poll(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(every):
		}
	}
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
