package config

type Analytics struct{}

var analyticsSettings []setting
