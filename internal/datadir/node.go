package datadir

import (
	"crypto/rand"
	"path/filepath"
)

func (d *Dir) NodePath() string { return filepath.Join(d.path, "node") }

// Node names a folder whose clicks go to a warehouse on a server. It is empty for any other.
func (d *Dir) Node() (string, error) { return readLine(d.NodePath()) }

// MakeNode names the folder, unless it has a name.
func (d *Dir) MakeNode() (string, error) { return nameIn(d.NodePath()) }

// Name tells the folder from any that is restored from its backups.
func (d *Dir) Name() (string, error) { return nameIn(filepath.Join(d.path, "name")) }

func nameIn(path string) (string, error) {
	name, err := readLine(path)
	if err != nil || name != "" {
		return name, err
	}
	name = rand.Text()
	return name, WriteLine(path, name)
}
