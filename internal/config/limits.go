package config

type Limits struct{}

var limitsSettings []setting
