package miss

type Service struct{}
