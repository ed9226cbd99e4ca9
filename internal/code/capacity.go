package code

import "math"

// Capacity is how many IDs a format serves before FromSequence makes its codes longer.
func (f Format) Capacity() float64 {
	f = f.orDefaults()
	return math.Pow(float64(len(alphabetDigits[f.Alphabet])), float64(f.Length)) / sparseness
}
