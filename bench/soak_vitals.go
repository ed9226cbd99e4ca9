package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

const soakParts, middlePart, lastPart = 5, 2, 4

// A vital is a figure that steady work must not raise.
type vital struct {
	name string
	// margin is how much it may grow from the middle part to the last.
	margin float64
	read   func(pid int, metrics string) (float64, error)
	// ofPart makes one figure of a part's samples.
	ofPart func([]float64) float64
}

var soakVitals = []vital{
	{"Resident MiB", 24, readResident, middleOf},
	// Garbage and calls under way come and go, but a leak raises the floor.
	{"Heap MiB", 12, readMetric("go_memstats_heap_alloc_bytes", 1<<20), slices.Min[[]float64]},
	{"Goroutines", 10, readMetric("go_goroutines", 1), slices.Min[[]float64]},
	{"Open files", 8, countOpenFiles, slices.Min[[]float64]},
}

func middleOf(samples []float64) float64 {
	return median(samples, func(sample float64) float64 { return sample })
}

func readResident(pid int, _ string) (float64, error) {
	resident, _, err := residentBytes(pid)
	return resident / (1 << 20), err
}

func countOpenFiles(pid int, _ string) (float64, error) {
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return float64(len(files)), err
}

func readMetric(name string, unit float64) func(int, string) (float64, error) {
	return func(_ int, metrics string) (float64, error) {
		_, rest, found := strings.Cut(metrics, "\n"+name+" ")
		if !found {
			return 0, fmt.Errorf("the metrics lack %s", name)
		}
		text, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseFloat(text, 64)
		return value / unit, err
	}
}

type vitals struct {
	server   *process.Server
	began    time.Time
	duration time.Duration
	// samples are by part, and then by the vital's name.
	samples [soakParts]map[string][]float64
}

func (v *vitals) sample(context.Context, int) error {
	part := min(time.Since(v.began)*soakParts/v.duration, lastPart)
	answer, err := v.server.Visit(http.MethodGet, "-/metrics", http.Header{"Authorization": {"Bearer " + v.server.Key}})
	if err != nil {
		return err
	}
	if v.samples[part] == nil {
		v.samples[part] = map[string][]float64{}
	}
	for _, figure := range soakVitals {
		value, err := figure.read(v.server.PID(), string(answer.Body))
		if err != nil {
			return err
		}
		v.samples[part][figure.name] = append(v.samples[part][figure.name], value)
	}
	return nil
}

func (v *vitals) judge(leeway float64) (t table, grown error) {
	t.caption = "Each fifth of the run has its lowest sample, and for resident memory the median."
	t.columns = []string{"Figure", "First", "Second", "Middle", "Fourth", "Last", "Last less middle", "Allowed"}
	for _, figure := range soakVitals {
		row := []string{figure.name}
		var parts []float64
		for _, samples := range v.samples {
			if samples == nil {
				return t, errors.New("a fifth of the run passed without a sample; give a longer -duration")
			}
			part := figure.ofPart(samples[figure.name])
			parts, row = append(parts, part), append(row, whole(part))
		}
		growth, allowed := parts[lastPart]-parts[middlePart], figure.margin*leeway
		t.add(append(row, fmt.Sprintf("%+.1f", growth), whole(allowed))...)
		if growth > allowed {
			grown = errors.Join(grown, fmt.Errorf("%s grew by %.1f, and only %.0f is allowed", figure.name, growth, allowed))
		}
	}
	return t, grown
}
