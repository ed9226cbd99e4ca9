// Package simulation has only tests. They run three regions through random writes on a faulty network, and check what
// docs/design/regions.md promises. JAUNT_TEST_SEED replays one seed, or a range such as 1-500.
package simulation
