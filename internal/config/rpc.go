package config

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"
)

func parseOptionalListen(text string) (string, error) {
	if text == "" || text == "none" {
		return "", nil
	}
	return parseListen(text)
}

// RPCTLS reads the certificate and key of the TCP protocol's port. It gives nil if neither is set.
func (s *Settings) RPCTLS() (*tls.Config, error) {
	switch {
	case s.RPCTLSCert == "" && s.RPCTLSKey == "":
		return nil, nil
	case s.RPCTLSCert == "" || s.RPCTLSKey == "":
		return nil, errors.New("rpc-tls-cert and rpc-tls-key go together, but only one is set")
	case s.RPCListen == "":
		return nil, errors.New("rpc-tls-cert and rpc-tls-key are set, but rpc-listen is not")
	}
	pair, err := readKeyPair("rpc-tls", s.RPCTLSCert, s.RPCTLSKey)
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{*pair}, MinVersion: tls.VersionTLS12}, nil
}

// readKeyPair reads the files of the two settings whose names start with prefix.
func readKeyPair(prefix, certPath, keyPath string) (*tls.Certificate, error) {
	cert, err := os.ReadFile(certPath)
	if err != nil {
		return nil, fmt.Errorf("%s-cert: %w", prefix, err)
	}
	key, err := os.ReadFile(keyPath)
	if err != nil {
		return nil, fmt.Errorf("%s-key: %w", prefix, err)
	}
	pair, err := tls.X509KeyPair(withoutMark(cert), withoutMark(key))
	if err != nil {
		return nil, fmt.Errorf("%s-cert and %[1]s-key must be a certificate and its key, in PEM: %w", prefix, err)
	}
	return &pair, nil
}

// withoutMark drops the byte order mark that an editor may have put before the first line, and which would hide it.
func withoutMark(pem []byte) []byte { return bytes.TrimPrefix(pem, []byte("\ufeff")) }

// parseKeyPath quotes nothing of a key that was given in place of its file.
func parseKeyPath(text string) (string, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return "", errors.New("this takes the path of a file, not the key itself")
	}
	return ParsePath(text)
}
