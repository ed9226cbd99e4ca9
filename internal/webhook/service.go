package webhook

type Service struct{}
