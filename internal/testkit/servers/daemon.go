package servers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// daemon is a server's process, which may run again and again in its folder.
type daemon struct {
	dir    string
	cmd    *exec.Cmd
	exited chan struct{}
}

func tiedCommand(line ...string) *exec.Cmd {
	cmd := exec.Command(line[0], line[1:]...)
	process.EndWithParent(cmd)
	return cmd
}

// run starts the command, and waits until it is ready, which it may tell from its log.
func (d *daemon) run(cmd *exec.Cmd, ready func(log []byte) bool) error {
	log, err := os.Create(filepath.Join(d.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	d.cmd, d.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return process.Poll(context.Background(), 20*time.Millisecond, func() (bool, error) {
		select {
		case <-exited:
			output, _ := os.ReadFile(log.Name())
			return false, fmt.Errorf("it exited:\n%s", output)
		default:
			output, err := os.ReadFile(log.Name())
			return ready(output), err
		}
	})
}

func (d *daemon) end(signal os.Signal) {
	if d.cmd != nil {
		_ = d.cmd.Process.Signal(signal)
		<-d.exited
	}
}

// Crash kills the server.
func (d *daemon) Crash() { d.end(os.Kill) }

// Stop ends the server and deletes its data.
func (d *daemon) Stop() {
	d.Crash()
	_ = os.RemoveAll(d.dir)
}

func (d *daemon) PID() int { return d.cmd.Process.Pid }
