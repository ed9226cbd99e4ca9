package datadir

import "path/filepath"

func (d *Dir) NodePath() string { return filepath.Join(d.path, "node") }

// Node names a folder whose clicks go to a warehouse on a server. It is empty for any other.
func (d *Dir) Node() (string, error) { return readLine(d.NodePath()) }

func (d *Dir) SaveNode(name string) error { return writeLine(d.NodePath(), name) }
