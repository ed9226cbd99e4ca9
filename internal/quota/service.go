package quota

type Service struct{}
