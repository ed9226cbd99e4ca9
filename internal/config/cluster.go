package config

type Cluster struct{}

var clusterSettings []setting
