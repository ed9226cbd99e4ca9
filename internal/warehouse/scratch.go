package warehouse

import "os"

func (d *DuckDB) scratchFolder() string { return d.options.Path + ".scratch" }

func (d *DuckDB) createScratch() (*os.File, error) {
	if err := os.MkdirAll(d.scratchFolder(), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(d.scratchFolder(), "")
}

// removeScratch leaves what it cannot remove to the next start.
func removeScratch(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
