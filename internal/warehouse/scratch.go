package warehouse

import "os"

// scratch is a folder for what large queries and exports put aside.
type scratch struct {
	folder string
	// exporting admits one Parquet export, which has memory of its own.
	exporting chan struct{}
}

// newScratch removes what a crash has left.
func newScratch(folder string) (*scratch, error) {
	return &scratch{folder: folder, exporting: make(chan struct{}, 1)}, os.RemoveAll(folder)
}

func (s *scratch) createScratch() (*os.File, error) {
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.folder, "")
}

// removeScratch leaves what it cannot remove to the next start.
func removeScratch(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
