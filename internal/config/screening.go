package config

type Screening struct{}

var screeningSettings []setting
