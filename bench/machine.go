package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// clockTick is the unit of CPU time in /proc.
const clockTick = 10 * time.Millisecond

func describeMachine() (string, error) {
	memory, err := procBytes("/proc/meminfo", "MemTotal")
	if err != nil {
		return "", fmt.Errorf("the benchmarks need Linux: %w", err)
	}
	model, err := procField("/proc/cpuinfo", "model name")
	if err != nil {
		model = runtime.GOARCH // most ARM kernels give no name
	}
	return fmt.Sprintf("%d cores of %s, %.0f GiB, Linux, %s", runtime.NumCPU(), model, memory/(1<<30), runtime.Version()), nil
}

func procField(path, name string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}

func procBytes(path, name string) (float64, error) {
	value, err := procField(path, name)
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(value, " kB"), 64)
	return kibibytes * 1024, err
}

// residentBytes gives a process's resident memory, now and at its peak.
func residentBytes(pid int) (now, peak float64, err error) {
	path := fmt.Sprintf("/proc/%d/status", pid)
	now, nowErr := procBytes(path, "VmRSS")
	peak, peakErr := procBytes(path, "VmHWM")
	return now, peak, errors.Join(nowErr, peakErr)
}

// cpuTime is the user and system time of all a process's threads.
func cpuTime(pid int) (time.Duration, error) { return statTicks(pid, 2) }

// statTicks adds so many of a process's times: in user and system mode, and then the same of its ended children.
func statTicks(pid, count int) (total time.Duration, err error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	stat := string(content)
	for _, field := range strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])[11:][:count] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * clockTick
	}
	return total, nil
}

// cpuWhenIdle waits until the process has all but stopped working, and returns its CPU time then.
func cpuWhenIdle(ctx context.Context, pid int) (time.Duration, error) {
	last := -time.Hour
	err := process.Poll(ctx, 250*time.Millisecond, func() (bool, error) {
		now, err := cpuTime(pid)
		idle := now-last <= clockTick
		last = now
		return idle, err
	})
	if err != nil {
		return 0, fmt.Errorf("wait for the server to go idle: %w", err)
	}
	return last, nil
}

// cores holds the commands that pin the server to one core and the load to another.
type cores struct{ server, load []string }

func chooseCores() (cores, error) {
	allowed, err := procField("/proc/self/status", "Cpus_allowed_list")
	if err != nil {
		return cores{}, err
	}
	ends := strings.FieldsFunc(allowed, func(r rune) bool { return r == ',' || r == '-' })
	if len(ends) < 2 {
		return cores{}, errors.New("this benchmark needs two cores")
	}
	return cores{server: []string{"taskset", "-c", ends[0]}, load: []string{"taskset", "-c", ends[1]}}, nil
}

func folderBytes(dir string) (total float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += float64(info.Size())
		}
		return err
	})
	return total, err
}
