package integrity

import "fmt"

// maxListed bounds the findings that a report lists for each code and outcome.
const maxListed = 50

type Outcome string

const (
	Repaired Outcome = "repaired"
	// Repairable would have been repaired, but for a dry run or a damaged database file.
	Repairable Outcome = "repairable"
	// Damaged needs a person, or a backup.
	Damaged Outcome = "damaged"
	// Noted is a difference that a healthy installation may have.
	Noted Outcome = "noted"
)

// Finding is one thing that is not as it should be. Its Code is stable.
type Finding struct {
	Outcome               Outcome
	Code, Subject, Detail string
}

// Part counts the rows, counters or files that one part of a check has looked at.
type Part struct {
	Name     string
	Examined int64
}

type Options struct {
	DryRun bool
	// LowerCounters takes the warehouse's word where a counter is higher.
	LowerCounters bool
}

// Report grows as a check goes on. It is for one goroutine.
type Report struct {
	Options
	Parts    []Part
	Findings []Finding
	// The three counts include the Unlisted findings.
	Repaired, Remaining, Noted, Unlisted int64

	// unsound says that the database file is damaged, so that a write could make it worse.
	unsound bool
	listed  map[[2]string]int
}

// Repairs reports whether the check may write.
func (r *Report) Repairs() bool { return !r.DryRun && !r.unsound }

// Mended is the outcome of what the check knows how to repair.
func (r *Report) Mended() Outcome {
	if r.Repairs() {
		return Repaired
	}
	return Repairable
}

func (r *Report) Add(f Finding) {
	switch f.Outcome {
	case Repaired:
		r.Repaired++
	case Noted:
		r.Noted++
	default:
		r.Remaining++
	}
	if r.listed == nil {
		r.listed = map[[2]string]int{}
	}
	kind := [2]string{f.Code, string(f.Outcome)}
	if r.listed[kind]++; r.listed[kind] > maxListed {
		r.Unlisted++
	} else {
		r.Findings = append(r.Findings, f)
	}
}

// Addf is Add with the detail formatted.
func (r *Report) Addf(outcome Outcome, code, subject, format string, args ...any) {
	r.Add(Finding{outcome, code, subject, fmt.Sprintf(format, args...)})
}

// AddFileDamage also ends the repairs.
func (r *Report) AddFileDamage(problem string) {
	r.unsound = true
	r.Add(Finding{Damaged, "database_damaged", "the database file", problem})
}

// Examine counts things for the running part.
func (r *Report) Examine(count int) { r.Parts[len(r.Parts)-1].Examined += int64(count) }
