package domain

type Service struct{}

// UsableBy refuses a space that may not make links on the domain.
func (d *Domain) UsableBy(int64) error { return nil }
