package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// backupRound has its sizes in bytes. peak is the command's resident memory.
type backupRound struct {
	elapsed                 time.Duration
	full, incremental, peak float64
}

func measureBackup(server *process.Server) (r backupRound, err error) {
	place, err := process.TempDir()
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(place)
	began := time.Now()
	if r.full, r.peak, err = backUp(server, place); err != nil {
		return r, err
	}
	r.elapsed = time.Since(began)
	if _, err := server.CreateAll("", slices.Repeat([]process.Draft{{URL: destination(0)}}, 100)); err != nil {
		return r, err
	}
	r.incremental, _, err = backUp(server, place)
	return r, err
}

func backUp(server *process.Server, place string) (stored, peak float64, err error) {
	command, err := process.Command("backup", place, "--data", server.Data, "--json")
	if err != nil {
		return 0, 0, err
	}
	var printed bytes.Buffer
	command.Stdout, command.Stderr = &printed, os.Stderr
	if err := command.Start(); err != nil {
		return 0, 0, err
	}
	// A child's own account of its peak starts from its parent's, so it is watched instead.
	for ; ; time.Sleep(5 * time.Millisecond) {
		_, highest, err := residentBytes(command.Process.Pid)
		if err != nil || highest == 0 {
			break
		}
		peak = float64(highest)
	}
	if err := command.Wait(); err != nil {
		return 0, 0, fmt.Errorf("back up: %w", err)
	}
	var report struct {
		Stored float64 `json:"stored_bytes"`
	}
	err = json.Unmarshal(printed.Bytes(), &report)
	return report.Stored, peak, err
}
