package api_test

var qrAndMissProbes = map[string][]probe{}
