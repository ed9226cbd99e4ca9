package config

type Replicas struct{}

var replicaSettings []setting
