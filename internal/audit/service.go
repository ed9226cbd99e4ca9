package audit

type Service struct{}
