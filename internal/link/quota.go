package link

type metering struct{}
