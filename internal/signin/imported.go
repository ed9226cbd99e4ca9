package signin

// CleanImportedEmail returns an address as it is stored. An empty one is none.
func CleanImportedEmail(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	return cleanEmail(typed)
}
